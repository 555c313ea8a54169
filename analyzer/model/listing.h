#pragma once

// A kernel's code, linked line by line to its source.

#include "analyzer/model/facts.h"

#include <map>

namespace culens {

struct SourceLine {
  std::string file;
  int line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

enum class SpillRole : std::uint8_t { none, store, load };
constexpr auto namesOf(SpillRole /*tag*/) { return std::array{"none", "store", "load"}; }

/// A PTX or SASS instruction.
struct Instruction {
  std::string text;
  std::string opcode;
  std::string function; ///< Mangled: the kernel, or a function that it calls.
  int ptx_line = 0;     ///< For SASS, the PTX line that it came from; 0 if unknown.
  Figure address;
  std::vector<SourceLine> origin; ///< The inlining chain, innermost first.
  int loop_depth = 0;
  SpillRole spill = SpillRole::none;
  Figure live_registers;
};

/// What one line of the user's source became, with all that was inlined into it from library headers.
struct LineCost {
  std::string file;
  int line = 0;
  std::string text;
  int ptx_instructions = 0;
  Figure sass_instructions;
  Figure spill_stores;
  Figure spill_loads;
  Figure live_registers; ///< The most at any of its instructions.
  int loop_depth = 0;
};

struct MixEntry {
  std::string category;
  int instructions = 0;
};

/// One iteration of a loop in the SASS, without the loops inside it.
struct LoopSummary {
  OptionalText file; ///< Of the branch that closes it, which is usually at the `for` or `while`.
  Figure line;
  std::int64_t address = 0; ///< Of its first instruction.
  int depth = 1;
  bool innermost = true;
  int instructions = 0;
  std::vector<MixEntry> mix; ///< By opcode, most first. Loads and stores are told apart by width: `LDS.128`.
};

struct Listing {
  std::vector<Instruction> ptx;
  std::vector<Instruction> sass;
  OptionalText sass_note; ///< Why there is no SASS.
  std::vector<LineCost> lines;
  std::vector<MixEntry> mix;
  std::vector<LoopSummary> loops;
};

} // namespace culens
