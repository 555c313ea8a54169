#pragma once

// Compares two kernels' PTX or SASS without the noise of register allocation and symbol names.

#include "analyzer/compare/code_source.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/support/sequence_diff.h"

namespace culens {

enum class CodeForm : std::uint8_t { sass, ptx };
constexpr auto namesOf(CodeForm /*tag*/) { return std::array{"sass", "ptx"}; }

struct DiffLine {
  Edit edit{};
  std::string text;  ///< Normalized: what was compared.
  OptionalText base; ///< The instruction as each side has it.
  OptionalText head;
  OptionalText file; ///< The outermost source line of the head's instruction, else of the base's.
  Figure line;
};

struct CodeDiff {
  CodeForm form{};
  CodeClass code{};
  std::int64_t removed = 0;
  std::int64_t added = 0;
  std::vector<DiffLine> lines; ///< All instructions of both sides.
};

/// An instruction without its labels' numbers and its symbols' names, which differ between checkouts. With
/// `mask_numbers`, also without register numbers and the offsets in addresses.
[[nodiscard]] std::string normalizeInstruction(std::string_view text, bool mask_numbers);

[[nodiscard]] CodeClass classifyCode(const Code& base, const Code& head);
[[nodiscard]] CodeDiff diffCode(const Code& base, const Code& head, CodeForm form);

struct CodeSketch {
  std::vector<std::uint64_t> opcodes; ///< The sorted hashes of each opcode, and of each pair of neighbours.
  std::uint64_t whole = 0;            ///< Unlike those, it tells apart two lambdas that differ in one constant.
};
[[nodiscard]] CodeSketch sketchPtx(CodeSource& source, const KernelResult& result);

} // namespace culens
