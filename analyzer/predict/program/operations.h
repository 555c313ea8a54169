#pragma once

// Tables of what each opcode computes, and of which of its operands are results.

#include "analyzer/predict/program/step.h"
#include "analyzer/sass/instruction.h"

namespace culens::predict {

struct Operation {
  Action action{};
  mode::Set modes = 0;
};

/// Nothing if culens cannot compute this opcode with these modifiers.
[[nodiscard]] std::optional<Operation> operationOf(const sass::Instruction& instruction);

/// How many of the first operands are results.
[[nodiscard]] std::size_t resultOperands(const sass::Instruction& instruction);

/// How many registers a result has that starts at register `first`. Where that is not sure, it is the most.
[[nodiscard]] int resultWords(const sass::Instruction& instruction, int first);

/// The m, n and k of a tensor instruction, from a modifier such as `16816` or `64x128x16`. Zeros if it has none.
[[nodiscard]] std::array<int, 3> matrixShape(const sass::Instruction& instruction);

} // namespace culens::predict
