#include "analyzer/predict/program/dependences.h"

#include <ranges>

namespace culens::predict {
namespace {

using Ending = Segment::Ending;

/// The registers of interest at one place, and the constants that have been found so far.
struct Wanted {
  SlotSet slots;
  std::set<Slot>* constants = nullptr;

  void add(Slot slot) {
    if (slot >= first_constant)
      constants->insert(slot);
    else if (slot < unknown_slot && slot != zero_slot && slot != true_slot)
      slots.set(slot);
  }
  /// Whether the step has a result of interest, which is then no longer of interest before it.
  bool takeResults(const Step& step) {
    bool any = false;
    step.forEachResult([&](Slot slot) {
      any |= slots[slot];
      slots[slot] = slots[slot] && step.isGuarded();
    });
    return any;
  }
};

std::vector<std::vector<int>> successorsAcrossCalls(const Program& program) {
  const auto function_of = [&](int segment) {
    return program.code->instructions[program.segments[segment].first].function;
  };
  std::vector<std::vector<int>> returns_to(program.code->functions.size());
  for (const Segment& segment : program.segments)
    if (segment.ending == Ending::call && segment.next != none)
      returns_to[function_of(segment.targets[0])].push_back(segment.next);
  std::vector<std::vector<int>> successors;
  for (const Segment& segment : program.segments) {
    const bool returns = segment.ending == Ending::leave_function;
    successors.push_back(returns ? returns_to[function_of(static_cast<int>(successors.size()))] : segment.targets);
    const bool conditional = program.code->instructions[segment.end - 1].isConditional();
    if (segment.next != none && (conditional || segment.ending == Ending::next || segment.ending == Ending::meet))
      successors.back().push_back(segment.next);
  }
  return successors;
}

/// Calls `through(index, wanted)` for the segments, from their ends to their starts, until nothing changes.
/// Returns what is wanted at the start of each.
template <class Through>
std::vector<SlotSet> flowBackwards(const Program& program, std::set<Slot>& constants, Through through) {
  const auto successors = successorsAcrossCalls(program);
  std::vector<SlotSet> at_start(program.segments.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t index = program.segments.size(); index-- > 0;) {
      Wanted wanted{.constants = &constants};
      for (const int next : successors[index])
        wanted.slots |= at_start[next];
      changed |= through(index, wanted);
      changed |= wanted.slots != at_start[index];
      at_start[index] = wanted.slots;
    }
  }
  return at_start;
}

/// Follows upper halves through moves and sums, from the steps at which `start` names them.
template <class Start>
std::set<Slot> upperHalves(const Program& program, Start start) {
  std::set<Slot> constants;
  flowBackwards(program, constants, [&](std::size_t index, Wanted& wanted) {
    for (const Step& step : program.segments[index].steps | std::views::reverse) {
      const bool is_half = step.out != no_slot && wanted.slots[step.out + step.out_words - 1];
      wanted.takeResults(step);
      const auto follow = [&](const Source& source) {
        wanted.add(step.out_words == 2 ? source.high : source.slot);
      };
      if (is_half && (step.action == Action::move || step.action == Action::select || step.action == Action::add ||
                      step.action == Action::first_lane))
        std::ranges::for_each(step.in, follow);
      else if (is_half && (step.action == Action::multiply_add || step.action == Action::shift_add))
        follow(step.in[step.action == Action::multiply_add ? 2 : 1]);
      start(step, wanted);
    }
    return false;
  });
  return constants;
}

} // namespace

void dropNeedlessSteps(Program& program) {
  std::vector<std::vector<bool>> kept;
  kept.reserve(program.segments.size());
  for (const Segment& segment : program.segments)
    kept.emplace_back(segment.steps.size());
  bool reads_local = false;
  const auto needed = flowBackwards(program, program.needed_constants, [&](std::size_t index, Wanted& wanted) {
    const Segment& segment = program.segments[index];
    const bool read_local_before = reads_local;
    for (const Source& source : {segment.guard, segment.condition, segment.operand})
      wanted.add(source.slot);
    for (std::size_t at = segment.steps.size(); at-- > 0;) {
      const Step& step = segment.steps[at];
      if (!wanted.takeResults(step) && step.action != Action::request && step.action != Action::mark_barrier &&
          (step.action != Action::store_local || !reads_local))
        continue;
      kept[index][at] = true;
      reads_local |= step.action == Action::load_local;
      if (step.action == Action::load_constant && program.constantAt(static_cast<Slot>(step.index)).bank == 0)
        program.indexed_from = std::min(program.indexed_from.value_or(step.number), step.number);
      wanted.add(step.guard.slot);
      for (const Source& source : step.conditions)
        wanted.add(source.slot);
      for (const Source& source : step.in) {
        wanted.add(source.slot);
        wanted.add(source.high);
      }
    }
    return reads_local != read_local_before;
  });
  for (std::size_t index = 0; index < program.segments.size(); ++index) {
    Segment& segment = program.segments[index];
    segment.needed = needed[index];
    std::vector<Step> steps;
    for (std::size_t at = 0; at < segment.steps.size(); ++at)
      if (kept[index][at])
        steps.push_back(segment.steps[at]);
    segment.steps = std::move(steps);
  }
}

std::set<Slot> pointerHalves(const Program& program) {
  return upperHalves(program, [](const Step& step, Wanted& wanted) {
    if (step.action == Action::request) {
      wanted.add(step.in[0].high);
      wanted.add(step.in[1].high);
    }
  });
}

std::set<Slot> numberHalves(const Program& program) {
  return upperHalves(program, [](const Step& step, Wanted& wanted) {
    if (step.action == Action::compare)
      for (const Source& source : step.in)
        wanted.add(step.has(mode::extended) ? source.slot : source.high);
  });
}

} // namespace culens::predict
