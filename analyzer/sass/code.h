#pragma once

// One kernel's machine code, with the functions that it calls. Instructions and blocks are told by their index.

#include "analyzer/sass/instruction.h"

#include <span>

namespace culens::sass {

inline constexpr int none = -1;

struct Function {
  std::string name; ///< Mangled.
  int first = 0;
  int end = 0;
  int section = 0; ///< Functions of one section share their addresses and constant banks.
};

/// Instructions that always run together. A call ends its block, and the next block is its successor.
struct Block {
  int first = 0;
  int end = 0;
  std::vector<int> successors;
  std::vector<int> predecessors;
  bool leaves = false;       ///< Its last instruction may exit or return.
  int dominator = none;      ///< The nearest block on every path from the function's entry to this one.
  int post_dominator = none; ///< The nearest block on every path from this one out of the function, traps aside.
  int loop = none;           ///< The innermost one.
};

/// A natural loop: the blocks from which the header, which dominates them, is reached again.
struct Loop {
  int header = 0;
  int parent = none;
  int depth = 1;
  std::vector<int> blocks; ///< In order, with those of inner loops.
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<Function> functions;
  /// The inline chains of source lines, innermost first. The first is empty, for instructions that have no line.
  std::vector<std::vector<SourceLine>> origins{{}};
  std::vector<Block> blocks;
  std::vector<int> block_of; ///< For each instruction.
  std::vector<Loop> loops;   ///< An outer loop comes before its inner ones.

  [[nodiscard]] const std::vector<SourceLine>& originOf(const Instruction& instruction) const {
    return origins[instruction.origin];
  }
  [[nodiscard]] int loopDepth(int instruction) const {
    const int loop = blocks[block_of[instruction]].loop;
    return loop == none ? 0 : loops[loop].depth;
  }
  /// The function that a CALL enters; `none` if its code is not here, or if it only jumps to a label.
  [[nodiscard]] int calleeOf(const Instruction& call) const;
};

/// The part of nvdisasm's listing for each code section, by the symbol of the function that the section is for.
[[nodiscard]] std::map<std::string_view, std::string_view> splitSections(std::string_view listing);

/// Reads sections of nvdisasm's listing, the kernel's first. It takes the source lines of -gi, the PTX lines of
/// -gp and the register counts of `-plr -lrm count` where they are there. The padding after each function is left
/// out.
[[nodiscard]] Code parseCode(std::span<const std::string_view> sections);

/// The kernel's section, and those of the functions that it may call by name. Empty if the kernel has none.
[[nodiscard]] std::vector<std::string_view>
sectionsReachedFrom(std::string_view kernel, const std::map<std::string_view, std::string_view>& sections);

} // namespace culens::sass
