#pragma once

#include "analyzer/sass/code.h"

namespace culens::sass {

/// Fills in the blocks, dominators and loops from the instructions and functions.
void traceControlFlow(Code& code);

/// Whether the instruction goes to one of its `targets` and does not come back. That includes a CALL of a mere
/// label, with which ptxas leaves long loops on sm_86.
[[nodiscard]] bool isJump(const Code& code, const Instruction& instruction);

} // namespace culens::sass
