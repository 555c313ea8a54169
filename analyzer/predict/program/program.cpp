#include "analyzer/predict/program/program.h"

#include "analyzer/predict/program/decoder.h"
#include "analyzer/predict/program/dependences.h"
#include "analyzer/sass/control_flow.h"

namespace culens::predict {
namespace {

using Ending = Segment::Ending;
using Kind = sass::Operand::Kind;
using sass::Op;

bool isMeeting(const sass::Instruction& instruction) {
  return instruction.op == Op::bsync || instruction.op == Op::warpsync || instruction.op == Op::bar;
}

void cutSegments(Program& program) {
  const sass::Code& code = *program.code;
  for (const sass::Block& block : code.blocks)
    for (int index = block.first; index < block.end; ++index) {
      if (index == block.first || isMeeting(code.instructions[index - 1]))
        program.segments.push_back({.first = index});
      program.segments.back().end = index + 1;
      program.segment_of.push_back(static_cast<int>(program.segments.size()) - 1);
    }
  for (int loop = 0; loop < static_cast<int>(code.loops.size()); ++loop)
    program.segments[program.startOf(code.loops[loop].header)].header_of = loop;
}

Ending endingOf(const sass::Code& code, const sass::Instruction& last) {
  if (last.op == Op::brx)
    return Ending::table;
  // BRA.DIV leads to slower code for lanes that should have met and have not. Here they always have.
  if (sass::isJump(code, last))
    return last.has("DIV") ? Ending::next : last.targets.empty() ? Ending::table : Ending::jump;
  if (last.op == Op::call && last.first(Kind::reg) == nullptr && code.calleeOf(last) != none)
    return Ending::call;
  if (last.op == Op::ret)
    return Ending::leave_function;
  if (last.op == Op::exit || last.op == Op::trap)
    return Ending::exit;
  return isMeeting(last) ? Ending::meet : Ending::next;
}

void linkSegment(Program& program, Segment& segment, Decoder& decoder) {
  const sass::Code& code = *program.code;
  const sass::Instruction& last = code.instructions[segment.end - 1];
  if (segment.end < code.functions[last.function].end)
    segment.next = program.segment_of[segment.end];
  segment.ending = endingOf(code, last);
  if (segment.ending == Ending::next)
    return;
  if (segment.ending == Ending::meet) {
    if (const auto* barrier = last.first(Kind::barrier))
      segment.barrier = barrier->index;
    else if (last.op == Op::warpsync && !last.operands.empty())
      segment.operand = decoder.source(last, last.operands.front());
    return;
  }
  segment.guard = decoder.source(last, last.guard);
  if (const auto* condition = last.first(Kind::predicate))
    segment.condition = decoder.source(last, *condition);
  if (const auto* address = last.first(Kind::reg); address != nullptr && segment.ending == Ending::table)
    segment.operand = decoder.source(last, *address);
  if (segment.ending == Ending::call)
    segment.targets = {program.segment_of[code.functions[code.calleeOf(last)].first]};
  else if (segment.ending == Ending::jump || segment.ending == Ending::table)
    for (const int target : last.targets)
      segment.targets.push_back(program.segment_of[target]);
}

} // namespace

bool Program::isInLoop(int segment, int loop) const {
  int around = code->blocks[blockOf(segment)].loop;
  while (around > loop)
    around = code->loops[around].parent;
  return around == loop;
}

Program translate(const sass::Code& code) {
  Program program{.code = &code};
  cutSegments(program);
  Decoder decoder(program);
  for (Segment& segment : program.segments) {
    segment.steps.reserve(static_cast<std::size_t>(segment.end - segment.first));
    for (int index = segment.first; index < segment.end; ++index)
      decoder.decode(index, segment.steps);
    linkSegment(program, segment, decoder);
  }
  dropNeedlessSteps(program);
  for (Segment& segment : program.segments)
    for (Step& step : segment.steps)
      if (step.isComparison())
        step.index = program.comparisons++;
  return program;
}

} // namespace culens::predict
