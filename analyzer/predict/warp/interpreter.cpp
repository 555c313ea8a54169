// The interpreter's control flow: which lanes run which segment next.

#include "analyzer/predict/warp/interpreter.h"

#include <algorithm>

namespace culens::predict {
namespace {

using Ending = Segment::Ending;

constexpr std::size_t deepest_call = 64;

} // namespace

Interpreter::Interpreter(const Program& program, const ConcreteLaunch& launch, Limits first_limits)
    : limits(first_limits), memory(program, launch), program_(program), launch_(launch),
      skippers_(program.code->loops.size()) {
  state_.values.resize(first_constant + program.constants.size());
  state_.compared.resize(static_cast<std::size_t>(program.comparisons));
  state_.counts = Counts(program);
  for (const Slot slot : program.needed_constants) {
    if (program.constantAt(slot).kind == Constant::Kind::special)
      specials_.push_back(slot);
    else if (const auto word = launch.read(program.constantAt(slot)))
      state_.values[slot] = Value::of(*word);
  }
}

const WarpState& Interpreter::run(const WarpPlace& place) {
  place_ = place;
  for (Slot slot = 0; slot < unknown_slot; ++slot)
    state_.values[slot].known = 0;
  state_.values[zero_slot] = Value::of(0);
  state_.values[true_slot] = Value::of(all_lanes);
  for (const Slot slot : specials_)
    state_.values[slot] = launch_.special(program_.constantAt(slot).name, place);
  for (Compared& compared : state_.compared)
    compared.when = 0;
  std::ranges::fill(state_.counts.numbers(), 0);
  state_.local.clear();
  state_.steps = 0;
  paths_.clear();
  if (!program_.segments.empty())
    follow({.at = 0, .lanes = launch_.lanesOf(place.warp)});
  while (!paths_.empty())
    follow(takeNextPath());
  return state_;
}

void Interpreter::follow(Path path) {
  while (path.at != none && path.awaited == 0) {
    const Segment& segment = program_.segments[path.at];
    if (state_.steps > limits.steps || path.frames.size() > deepest_call) {
      doubts.gave_up_at.insert(path.at);
      paths_.clear();
      return;
    }
    if (const int loop = segment.header_of; loop != none && limits.skips_loops) {
      if (!skippers_[loop])
        skippers_[loop].emplace(program_, loop);
      if (skippers_[loop]->arrive(path.lanes, path.from != none && program_.isInLoop(path.from, loop), state_))
        doubts.rough_loops.insert(path.at);
    }
    state_.steps += std::ssize(segment.steps) + 1;
    state_.counts.at(path.at, Counts::runs) += 1;
    state_.counts.at(path.at, Counts::lanes) += std::popcount(path.lanes);
    for (const Step& step : segment.steps)
      execute(step, path);
    path.from = path.at;
    branch(path);
  }
  if (path.at != none)
    paths_.push_back(std::move(path));
}

void Interpreter::branch(Path& path) {
  const Segment& segment = program_.segments[path.from];
  path.at = segment.next;
  if (segment.ending == Ending::meet && !paths_.empty()) {
    const Value& named = state_.values[segment.operand.slot];
    const int lane = std::countr_zero(path.lanes);
    path.awaited = path.lanes | (segment.barrier != none      ? path.barriers[segment.barrier]
                                 : hasLane(named.known, lane) ? named.lanes[lane]
                                                              : all_lanes);
  }
  if (segment.ending == Ending::next || segment.ending == Ending::meet)
    return;
  const Truth taken =
      truthOf(state_.values.data(), segment.guard) & truthOf(state_.values.data(), segment.condition);
  if ((path.lanes & ~taken.known) != 0)
    return passDataRegion(path);
  if ((path.lanes & taken.bits) == 0)
    return;
  if (const Mask staying = path.lanes & ~taken.bits; staying != 0) {
    if (path.at != none)
      paths_.emplace_back(path).lanes = staying;
    path.lanes &= taken.bits;
  }
  if (segment.ending == Ending::table)
    branchByTable(path);
  else
    take(path, segment.targets.empty() ? none : segment.targets[0]);
}

void Interpreter::take(Path& path, int target) const {
  const Ending ending = program_.segments[path.from].ending;
  path.at = target;
  if (ending == Ending::call && target != none) {
    path.frames.push_back({path.from, path.barriers});
  } else if (target == none && ending != Ending::exit && !path.frames.empty()) {
    // A function saves its caller's barriers, and puts them back before it returns.
    path.from = path.frames.back().call;
    path.barriers = path.frames.back().barriers;
    path.at = program_.segments[path.from].next;
    path.frames.pop_back();
  }
}

void Interpreter::branchByTable(Path& path) {
  const Segment& segment = program_.segments[path.from];
  const Value& address = state_.values[segment.operand.slot];
  std::vector<Path> ways;
  Mask left = path.lanes;
  for (const int target : segment.targets) {
    const std::int64_t start = program_.code->instructions[program_.segments[target].first].address;
    if (const Mask lanes =
            left & address.known & lanesWhere([&](int lane) { return address.lanes[lane] == start; })) {
      ways.push_back(path);
      ways.back().at = target;
      ways.back().lanes = lanes;
      left &= ~lanes;
    }
  }
  if (left != 0)
    return passDataRegion(path);
  paths_.insert(paths_.end(), ways.begin(), ways.end());
  path.at = none;
}

void Interpreter::passDataRegion(Path& path) {
  auto found = regions_.find(path.from);
  if (found == regions_.end()) {
    found = regions_.emplace(path.from, regionAfter(program_, path.from)).first;
    doubts.data_branches.insert(path.from);
  }
  const DataRegion& region = found->second;
  for (const Slot slot : region.written)
    state_.values[slot].known &= isUniform(slot) ? 0 : ~path.lanes;
  if (region.stores_locals)
    state_.local.clear();
  for (const auto& [segment, times] : region.guessed_runs)
    state_.counts.at(segment, Counts::guessed_runs) += times;
  for (const auto& [site, times] : region.guessed_requests)
    state_.counts.at(site, Counts::data_requests) += times;
  state_.steps += std::ssize(region.guessed_runs) / 8;
  if (region.resume == none)
    take(path, none);
  else
    path.at = region.resume;
}

/// One that can run, or else waiting ones that have all met. Lanes that left a loop early may never come, so the
/// last resort is the one that is furthest behind.
Interpreter::Path Interpreter::takeNextPath() {
  const auto meets = [](const Path& path, const Path& other) {
    return other.at == path.at && other.frames.size() == path.frames.size() && (path.awaited & other.lanes) != 0 &&
           (path.frames.empty() || path.frames.back().call == other.frames.back().call);
  };
  const auto rank = [&](const Path& path) {
    const bool lacks_some = std::ranges::any_of(
        paths_, [&](const Path& other) { return (path.awaited & other.lanes) != 0 && !meets(path, other); });
    return std::tuple(path.awaited != 0, lacks_some, -std::ssize(path.frames), path.at);
  };
  const auto next = paths_.back().awaited == 0 ? paths_.end() - 1 : std::ranges::min_element(paths_, {}, rank);
  Path path = std::move(*next);
  paths_.erase(next);
  for (const Path& other : paths_)
    path.lanes |= meets(path, other) ? other.lanes : 0;
  std::erase_if(paths_, [&](const Path& other) { return (other.lanes & path.lanes) != 0; });
  path.awaited = 0;
  return path;
}

} // namespace culens::predict
