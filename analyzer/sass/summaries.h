#pragma once

// A kernel's machine code as it is shown: row by row, and counted.

#include "analyzer/sass/code.h"

namespace culens::sass {

/// One iteration of a loop, without the loops inside it.
struct LoopMix {
  int depth = 1;
  bool innermost = true;
  int instructions = 0;
  int first = 0; ///< The loop's first instruction.
  int last = 0;  ///< The one that goes back to it, whose source line is usually that of the `for` or `while`.
  std::vector<MixEntry> mix; ///< By opcode, most first. Loads and stores are told apart by width, as in `LDS.128`.
};

[[nodiscard]] std::vector<culens::Instruction> listingOf(const Code& code);

/// How many instructions do each kind of work, most first.
[[nodiscard]] std::vector<MixEntry> instructionMix(const Code& code);

/// In the order of the code.
[[nodiscard]] std::vector<LoopMix> loopMixes(const Code& code);

} // namespace culens::sass
