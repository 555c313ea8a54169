#include "analyzer/predict/program/data_regions.h"

#include <algorithm>
#include <map>

namespace culens::predict {
namespace {

using Ending = Segment::Ending;

/// The segments that can come next in the same function.
std::vector<int> waysOut(const Program& program, int index) {
  const Segment& segment = program.segments[index];
  const bool stays =
      segment.ending == Ending::next || segment.ending == Ending::meet || segment.ending == Ending::call;
  std::vector<int> ways = stays ? std::vector<int>() : segment.targets;
  if (segment.next != none && (stays || program.code->instructions[segment.end - 1].isConditional()))
    ways.push_back(segment.next);
  return ways;
}

/// Division and square roots call a function for the rare numbers that their quick way cannot take.
bool isRare(const Program& program, int index) {
  const sass::Instruction& last = program.code->instructions[program.segments[index].end - 1];
  const auto* label = last.first(sass::Operand::Kind::label);
  return last.op == sass::Op::trap ||
         (last.op == sass::Op::call && label != nullptr && label->name.find("__cuda_sm") != std::string::npos);
}

} // namespace

DataRegion regionAfter(const Program& program, int branch) {
  DataRegion region;
  const Segment& start = program.segments[branch];
  if (start.ending == Ending::call)
    region.resume = start.next;
  else if (const int block = program.code->blocks[program.blockOf(branch)].post_dominator; block != none)
    region.resume = program.startOf(block);

  std::map<int, double> runs;
  std::vector<int> pending;
  const auto reach = [&](int from) {
    std::vector<int> ways = waysOut(program, from);
    if (program.segments[from].ending == Ending::call)
      ways.push_back(program.segments[from].targets[0]);
    for (const int to : ways)
      if (to != region.resume && runs.emplace(to, 0).second)
        pending.push_back(to);
  };
  reach(branch);
  while (!pending.empty()) {
    const int next = pending.back();
    pending.pop_back();
    reach(next);
  }

  const auto share_out = [&](int from, double times) {
    std::vector<int> ways = waysOut(program, from);
    const auto is_unlikely = [&](int to) { return isRare(program, to) || (to <= from && from != branch); };
    if (!std::ranges::all_of(ways, is_unlikely))
      std::erase_if(ways, is_unlikely);
    for (const int to : ways)
      if (const auto found = runs.find(to); found != runs.end())
        found->second += times / static_cast<double>(ways.size());
    if (const Segment& segment = program.segments[from]; segment.ending == Ending::call)
      if (const auto found = runs.find(segment.targets[0]); found != runs.end())
        found->second += isRare(program, from) ? 0 : times;
  };
  share_out(branch, 1);
  SlotSet written;
  for (const auto& [index, sum] : runs) {
    const double times = std::min(sum, 1.0);
    if (index != branch)
      share_out(index, times);
    region.guessed_runs.emplace_back(index, times);
    for (const Step& step : program.segments[index].steps) {
      step.forEachResult([&](Slot slot) { written.set(slot); });
      region.stores_locals |= step.action == Action::store_local;
      if (step.action != Action::request)
        continue;
      // However unlikely a way is, its accesses are listed.
      if (const Site& site = program.sites[step.index]; !site.generic || site.space == MemorySpace::global)
        region.guessed_requests.emplace_back(step.index, std::max(times, 1e-6));
    }
  }
  for (Slot slot = 0; slot < written.size(); ++slot)
    if (written[slot])
      region.written.push_back(slot);
  return region;
}

} // namespace culens::predict
