#pragma once

#include "analyzer/predict/program/program.h"

#include <map>

namespace culens::predict {

/// Turns instructions into steps, and adds their constants and sites to the program. An instruction with an
/// opcode, a modifier or an operand that it does not know becomes a step that forgets its results.
class Decoder {
public:
  explicit Decoder(Program& program) : program_(program) {}

  void decode(int index, std::vector<Step>& steps);
  [[nodiscard]] Source source(const sass::Instruction& instruction, const sass::Operand& operand,
                              bool wide = false);

private:
  Slot slotFor(const Constant& constant);
  Slot number(std::int64_t value) { return slotFor({.value = static_cast<std::uint32_t>(value)}); }
  Step blank(const sass::Instruction& instruction, Action action);
  Step addressing(const sass::Instruction& instruction, Action action, const sass::Operand& address, bool wide);

  bool decodeArithmetic(const sass::Instruction& instruction, std::vector<Step>& steps);
  bool decodeIdiom(const sass::Instruction& instruction, std::vector<Step>& steps);
  bool decodePackedPredicates(const sass::Instruction& instruction, std::vector<Step>& steps);
  bool decodeConstantLoad(const sass::Instruction& instruction, std::vector<Step>& steps);
  bool decodeLocalAccess(const sass::Instruction& instruction, std::vector<Step>& steps);
  void decodeRequests(int index, std::vector<Step>& steps);
  void forgetResults(const sass::Instruction& instruction, std::vector<Step>& steps);

  Program& program_;
  std::map<Constant, Slot> slots_;
};

} // namespace culens::predict
