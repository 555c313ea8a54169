#include "analyzer/predict/program/decoder.h"

#include "analyzer/predict/program/operations.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cmath>

namespace culens::predict {
namespace {

using Kind = sass::Operand::Kind;
using sass::Instruction;
using sass::Op;
using sass::Operand;

Slot registerSlot(int index, bool uniform) {
  return index >= sass::zero_register ? zero_slot : static_cast<Slot>(index) + (uniform ? first_uniform : 0);
}

Slot predicateSlot(int index, bool uniform) {
  return index == sass::true_predicate
             ? true_slot
             : static_cast<Slot>(index) + (uniform ? first_uniform_predicate : first_predicate);
}

Source registerSource(int index, bool uniform, bool wide) {
  return {.slot = registerSlot(index, uniform), .high = wide ? registerSlot(index + 1, uniform) : zero_slot};
}

void setResult(Step& step, const Operand& operand, int words) {
  if (operand.is(Kind::reg) && operand.index != sass::zero_register) {
    step.out = registerSlot(operand.index, operand.uniform);
    step.out_words = static_cast<Slot>(std::min(words, sass::zero_register - operand.index));
  }
}

Slot flagSlot(const Operand& operand) {
  return operand.index == sass::true_predicate ? no_slot : predicateSlot(operand.index, operand.uniform);
}

std::uint32_t halfBits(double value) {
  const int exponent = std::max(std::ilogb(value), -14);
  const auto magnitude = ((exponent + 14) << 10) + std::lround(std::ldexp(std::abs(value), 10 - exponent));
  return static_cast<std::uint32_t>(magnitude) | (std::signbit(value) ? 0x8000U : 0U);
}

bool isWideInput(const Step& step, std::size_t input) {
  if (step.action == Action::multiply_add)
    return input == 2 && step.has(mode::wide | mode::high);
  return step.has(mode::bits64) && step.action != Action::shift && step.action != Action::to_integer;
}

/// A call of a function whose code is elsewhere returns its result in these registers.
constexpr int first_returned = 4;
constexpr int most_returned = 12;

} // namespace

Slot Decoder::slotFor(const Constant& constant) {
  const auto [found, added] =
      slots_.try_emplace(constant, first_constant + static_cast<Slot>(program_.constants.size()));
  if (added)
    program_.constants.push_back(constant);
  return found->second;
}

Source Decoder::source(const Instruction& instruction, const Operand& operand, bool wide) {
  Source result{.slot = unknown_slot};
  if (operand.is(Kind::predicate)) {
    result.slot = predicateSlot(operand.index, operand.uniform);
  } else if (operand.is(Kind::reg) && (operand.name.empty() || operand.name == "64")) {
    result = registerSource(operand.index, operand.uniform, wide);
  } else if (operand.is(Kind::integer)) {
    result = {.slot = number(operand.value), .high = wide ? number(operand.value >> 32) : zero_slot};
  } else if (operand.is(Kind::real) && !wide) {
    result.slot = number(std::bit_cast<std::uint32_t>(static_cast<float>(operand.real)));
  } else if (operand.is(Kind::special)) {
    result.slot = slotFor({.kind = Constant::Kind::special, .name = operand.name});
  } else if (operand.is(Kind::constant) && operand.name.empty() && operand.index == sass::zero_register &&
             operand.uniform_index == sass::zero_register) {
    const int section = program_.code->functions[instruction.function].section;
    result.slot = slotFor({Constant::Kind::bank, operand.value, operand.bank, section});
    if (wide)
      result.high = slotFor({Constant::Kind::bank, operand.value + 4, operand.bank, section});
  } else if (operand.name.starts_with("32@lo(")) { // The linker fills in the address of a variable.
    result.slot = zero_slot;
  } else if (operand.name.starts_with("32@hi(")) {
    result.slot = slotFor({.kind = Constant::Kind::symbol, .name = operand.name});
  }
  result.negated = operand.negated;
  result.inverted = operand.inverted;
  result.absolute = operand.absolute;
  return result;
}

Step Decoder::blank(const Instruction& instruction, Action action) {
  Step step{.action = action};
  step.guard = instruction.guard.is(Kind::predicate) ? source(instruction, instruction.guard)
                                                     : Source{.slot = unknown_slot};
  return step;
}

Step Decoder::addressing(const Instruction& instruction, Action action, const Operand& address, bool wide) {
  Step step = blank(instruction, action);
  step.in[0] = registerSource(address.index, false, wide && address.name != "U32");
  step.in[1] = registerSource(address.uniform_index, true, wide);
  step.number = address.value;
  step.scale = static_cast<std::uint32_t>(address.scale);
  return step;
}

bool Decoder::decodeArithmetic(const Instruction& instruction, std::vector<Step>& steps) {
  const auto operation = operationOf(instruction);
  if (!operation)
    return false;
  Step step = blank(instruction, operation->action);
  step.modes = operation->modes;
  if (step.action == Action::add || step.action == Action::multiply_add || step.action == Action::shift_add)
    step.conditions.fill(never); // They are carries.
  const std::size_t results = resultOperands(instruction);
  std::size_t flags = 0;
  std::size_t inputs = 0;
  std::size_t conditions = 0;
  for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
    const Operand& operand = instruction.operands[index];
    const bool is_predicate = operand.is(Kind::predicate);
    if (index < results && !is_predicate)
      setResult(step, operand, resultWords(instruction, operand.index));
    else if (index < results && flags < step.flags.size())
      step.flags[flags++] = flagSlot(operand);
    else if (is_predicate && index >= results && conditions < step.conditions.size())
      step.conditions[conditions++] = source(instruction, operand);
    else if (operand.is(Kind::memory))
      step.in[0] = registerSource(operand.index, false, true);
    else if (is_predicate || inputs == step.in.size() ||
             (step.action == Action::predicate_logic && !operand.is(Kind::integer)))
      return false;
    else {
      step.in[inputs] = source(instruction, operand, isWideInput(step, inputs));
      ++inputs;
    }
  }
  // The shift is the last operand of LEA, whether or not there is an upper half before it.
  if (step.action == Action::shift_add && inputs == 3)
    std::swap(step.in[2], step.in[3]);
  steps.push_back(step);
  return true;
}

bool Decoder::decodeIdiom(const Instruction& instruction, std::vector<Step>& steps) {
  const auto& operands = instruction.operands;
  const auto is_zero = [&](int at) {
    return operands[at].is(Kind::reg) && operands[at].index == sass::zero_register;
  };
  const auto is_half = [&](int at) { return operands[at].is(Kind::real) && std::isfinite(operands[at].real); };
  Step step = blank(instruction, Action::move);
  if (instruction.op == Op::cs2r && operands.size() == 2 && operands[1].name == "SRZ") {
    setResult(step, operands[0], resultWords(instruction, operands[0].index));
  } else if ((instruction.opcode == "HFMA2" || instruction.opcode == "HFMA2.MMA") && operands.size() == 5 &&
             is_zero(1) && is_zero(2) && is_half(3) && is_half(4)) {
    // ptxas loads constants this way when the integer pipe is busy.
    setResult(step, operands[0], 1);
    step.in[0].slot = number(halfBits(operands[3].real) << 16 | halfBits(operands[4].real));
  } else if (instruction.op == Op::fchk && !operands.empty() && operands[0].is(Kind::predicate)) {
    // Division takes its slow path only for numbers at the ends of the range.
    step.action = Action::extract_predicate;
    step.flags[0] = flagSlot(operands[0]);
  } else if (instruction.op == Op::bssy && instruction.first(Kind::barrier) != nullptr) {
    step.action = Action::mark_barrier;
    step.number = instruction.first(Kind::barrier)->index;
  } else {
    return false;
  }
  steps.push_back(step);
  return true;
}

/// `P2R R0, PR, R1, mask` and `R2P PR, R0.B1, mask`, as one step for each predicate.
bool Decoder::decodePackedPredicates(const Instruction& instruction, std::vector<Step>& steps) {
  const auto& operands = instruction.operands;
  const bool packs = instruction.op == Op::p2r;
  if ((!packs && instruction.op != Op::r2p) || operands.size() != (packs ? 4U : 3U))
    return false;
  const Operand& packed = operands[packs ? 0 : 1];
  const bool readable = operands.back().is(Kind::integer) && packed.is(Kind::reg);
  if (packs && !readable)
    return false;
  int shift = 0;
  for (const char* byte : {"B1", "B2", "B3"})
    if (instruction.has(byte) || packed.name == byte)
      shift = 8 * (byte[1] - '0');
  Step step = blank(instruction, Action::move);
  if (packs) {
    setResult(step, packed, 1);
    step.in[0] = source(instruction, operands[2]);
    steps.push_back(step);
  }
  step.action = packs ? Action::insert_predicate : readable ? Action::extract_predicate : Action::forget;
  step.in[0] = readable ? registerSource(packed.index, packed.uniform, false) : Source{};
  for (int bit = 0; bit < sass::true_predicate; ++bit)
    if (!readable || ((operands.back().value >> bit) & 1) != 0) {
      step.number = shift + bit;
      (packs ? step.conditions[0].slot : step.flags[0]) = predicateSlot(bit, instruction.opcode.starts_with('U'));
      steps.push_back(step);
    }
  return true;
}

bool Decoder::decodeConstantLoad(const Instruction& instruction, std::vector<Step>& steps) {
  const Operand* address = instruction.first(Kind::constant);
  if (instruction.op != Op::ldc || address == nullptr)
    return false;
  const int bytes = instruction.accessBytes();
  const int section = program_.code->functions[instruction.function].section;
  const bool is_signed = instruction.has("S8") || instruction.has("S16");
  const Constant first{Constant::Kind::bank, address->value, address->bank, section,
                       std::min(bytes, 4),   is_signed};
  Step step = addressing(instruction, Action::load_constant, *address, false);
  setResult(step, instruction.operands[0], std::max(bytes / 4, 1));
  if (step.in[0].slot != zero_slot || step.in[1].slot != zero_slot) {
    step.index = static_cast<int>(slotFor(first));
    steps.push_back(step);
    return true;
  }
  // One step for each word shows which of two neighbouring parameters is needed.
  for (Slot word = 0; step.out != no_slot && word < step.out_words; ++word) {
    Constant constant = first;
    constant.value += 4 * word;
    Step move = blank(instruction, Action::move);
    move.in[0].slot = slotFor(constant);
    move.out = step.out + word;
    steps.push_back(move);
  }
  return true;
}

bool Decoder::decodeLocalAccess(const Instruction& instruction, std::vector<Step>& steps) {
  const Operand* address = instruction.first(Kind::memory);
  const Operand* data = instruction.first(Kind::reg);
  const int bytes = instruction.accessBytes();
  const bool loads = instruction.op == Op::ldl;
  if ((!loads && instruction.op != Op::stl) || address == nullptr || data == nullptr || (loads && bytes < 4))
    return false;
  Step step = addressing(instruction, loads ? Action::load_local : Action::store_local, *address, false);
  if (loads) {
    setResult(step, *data, bytes / 4);
    steps.push_back(step);
    return true;
  }
  for (int word = 0; word * 4 < bytes; ++word, step.number += 4) {
    step.in[2].slot = bytes < 4 ? unknown_slot : registerSlot(data->index + word, data->uniform);
    steps.push_back(step);
  }
  return true;
}

void Decoder::decodeRequests(int index, std::vector<Step>& steps) {
  using enum MemorySpace;
  const Instruction& instruction = program_.code->instructions[index];
  const Op op = instruction.op;
  const auto among = [op](auto... ops) { return ((op == ops) || ...); };
  Site site{.instruction = index, .width = instruction.accessBytes()};
  site.kind = among(Op::st, Op::stg, Op::sts, Op::stsm) ? AccessKind::store
              : among(Op::atom, Op::atomg, Op::atoms)   ? AccessKind::atomic
                                                        : AccessKind::load;
  if (op == Op::tma || instruction.name().ends_with("GMMA")) {
    site.by_hardware = true;
    site.space = op == Op::tma ? global : shared;
    if (op == Op::tma && instruction.name() != "UTMALDG" && !instruction.opcode.starts_with("UBLKCP.S"))
      site.kind = contains(instruction.name(), "RED") ? AccessKind::atomic : AccessKind::store;
    program_.sites.push_back(site);
    return;
  }
  if (op < Op::ld || op > Op::atoms)
    return;
  // An atomic that adds 1 counts the lanes of each address at once.
  site.service = site.kind == AccessKind::load                                 ? Service::load
                 : site.kind == AccessKind::atomic && !instruction.has("POPC") ? Service::one_by_one
                                                                               : Service::plain;
  site.generic = among(Op::ld, Op::st, Op::atom) && instruction.name() != "RED";
  site.matrices = among(Op::ldsm, Op::stsm);
  site.asynchronous = op == Op::ldgsts;
  const auto add = [&](MemorySpace space, const Operand* address) {
    const bool wide = space == global || site.generic;
    Step step = addressing(instruction, Action::request, address == nullptr ? Operand{} : *address, wide);
    if (address == nullptr)
      step.in[0].slot = unknown_slot;
    if (space == global && instruction.operands.size() > 1 && instruction.operands.back().is(Kind::predicate))
      step.conditions[0] = source(instruction, instruction.operands.back());
    // The low bits of such an address say how many bytes are zeros.
    if (space == global && instruction.has("ZFILL"))
      step.modes = mode::down;
    step.index = static_cast<int>(program_.sites.size());
    site.space = space;
    program_.sites.push_back(site);
    steps.push_back(step);
  };
  const Operand* address = instruction.first(Kind::memory);
  if (site.asynchronous) {
    site.kind = AccessKind::store;
    site.service = Service::plain;
    add(shared, address);
    site.kind = AccessKind::load;
    const bool has_second = instruction.operands.size() > 1 && instruction.operands[1].is(Kind::memory);
    add(global, has_second ? &instruction.operands[1] : nullptr);
    return;
  }
  if (site.generic || op >= Op::lds)
    add(shared, address);
  if (op < Op::lds)
    add(global, address);
}

void Decoder::forgetResults(const Instruction& instruction, std::vector<Step>& steps) {
  const Step none_yet = blank(instruction, Action::forget);
  if (instruction.op == Op::call && (instruction.targets.empty() || instruction.first(Kind::reg) != nullptr)) {
    Step step = none_yet;
    setResult(step, {.kind = Kind::reg, .index = first_returned}, most_returned);
    steps.push_back(step);
    // It may have been given the address of a local variable.
    step = blank(instruction, Action::store_local);
    step.in[0].slot = unknown_slot;
    steps.push_back(step);
  }
  // Nothing says which operands of an unknown instruction are its results.
  const std::size_t results = instruction.known ? resultOperands(instruction) : instruction.operands.size();
  const std::size_t first_step = steps.size();
  for (std::size_t index = 0; index < results; ++index) {
    const Operand& operand = instruction.operands[index];
    Step step = none_yet;
    if (operand.is(Kind::predicate))
      step.flags[0] = flagSlot(operand);
    else if (index < 3)
      setResult(step, operand, instruction.known || index == 0 ? resultWords(instruction, operand.index) : 1);
    if (step.out != no_slot || step.flags[0] != no_slot)
      steps.push_back(step);
    // A result that is also the guard comes last, so that the others are still guarded by its old value.
    if (steps.size() > first_step + 1 && steps[steps.size() - 2].flags[0] == none_yet.guard.slot)
      std::swap(steps.back(), steps[steps.size() - 2]);
  }
}

void Decoder::decode(int index, std::vector<Step>& steps) {
  const Instruction& instruction = program_.code->instructions[index];
  if (decodeArithmetic(instruction, steps) || decodeIdiom(instruction, steps) ||
      decodePackedPredicates(instruction, steps) || decodeConstantLoad(instruction, steps) ||
      decodeLocalAccess(instruction, steps))
    return;
  decodeRequests(index, steps);
  forgetResults(instruction, steps);
}

} // namespace culens::predict
