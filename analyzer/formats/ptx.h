#pragma once

// Everything here points into the text that it was read from.

#include "analyzer/model/listing.h"

#include <string_view>

namespace culens {

struct PtxFunction {
  std::string_view name;
  bool is_kernel = false;
  std::string_view text; ///< From its first directive to its closing brace.
  std::size_t body_offset = 0;
  int first_line = 0;
  int last_line = 0;
  Figure max_threads;
  Figure min_blocks;
  Figure required_threads;
};

struct PtxModule {
  std::string_view target;
  bool debug = false;
  std::map<int, std::string> files;
  std::vector<PtxFunction> functions; ///< Those with a body, in order.
  std::map<std::string_view, std::size_t> index_by_name;

  [[nodiscard]] const PtxFunction* find(std::string_view name) const;
  [[nodiscard]] const PtxFunction* functionAt(std::int64_t line) const;
};

/// A `.loc` directive.
struct PtxLocation {
  int file = 0;
  int line = 0;
  int inlined_at = -1;      ///< An index among the body's locations.
  std::string_view callers; ///< Triton names them only in a comment, which no tool passes on to the cubin.
};

struct PtxInstruction {
  std::string_view text;
  std::string_view opcode; ///< With its modifiers: `ld.global.f32`.
  std::string_view operands;
  bool guarded = false;
  int line = 0;
  int location = -1;
  int loop_depth = 0;
};

struct PtxBody {
  std::vector<PtxLocation> locations; ///< The first is the function's own definition.
  std::vector<PtxInstruction> instructions;
  std::vector<std::pair<std::string_view, std::size_t>> calls; ///< The callee, and the calling instruction.
  std::int64_t local_bytes = 0;
};

/// Finds the functions without reading their bodies. Text that it cannot read yields fewer of them.
[[nodiscard]] PtxModule parsePtxModule(std::string_view text);
/// `instructions` leaves out their locations and loops.
enum class PtxDetail : std::uint8_t { instructions, all };
[[nodiscard]] PtxBody parsePtxBody(const PtxFunction& function, PtxDetail detail = PtxDetail::all);
/// The inlining chain of a location, innermost first.
[[nodiscard]] std::vector<SourceLine> originOf(const PtxModule& module, const PtxBody& body, int location);

} // namespace culens
