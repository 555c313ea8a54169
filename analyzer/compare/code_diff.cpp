#include "analyzer/compare/code_diff.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%'; }

std::string_view withoutNumber(std::string_view word) {
  while (!word.empty() && llvm::isDigit(word.back()))
    word.remove_suffix(1);
  return word;
}

bool isRegister(std::string_view word) {
  const std::string_view stem = withoutNumber(word);
  if (stem.size() == word.size())
    return false;
  constexpr std::array<std::string_view, 13> stems{"%r", "%f", "%rd", "%p", "%rs", "%fd", "%h",
                                                   "R",  "UR", "P",   "UP", "B",   "SB"};
  return llvm::is_contained(stems, stem);
}

/// Symbols hold the kernel's name, the checkout path or a count of the functions before them.
std::string_view stableWord(std::string_view word) {
  if (const auto parameter = word.rfind("_param_"); parameter != std::string_view::npos)
    return word.substr(parameter + 1);
  if (word.starts_with("$L_") || word.starts_with("L_x_") || word.starts_with("L_"))
    return "label";
  if (word.starts_with('$') || word.starts_with("_Z") || word.starts_with("__nv_static_"))
    return "symbol";
  const bool counted =
      word.starts_with("__local_depot") || word.starts_with("__unnamed_") || word.starts_with("prototype_");
  return counted ? withoutNumber(word) : word;
}

void appendNormalized(std::string& result, std::string_view text, bool mask_numbers) {
  bool in_address = false;
  while (!text.empty()) {
    if (mask_numbers && text.starts_with(".r") &&
        consumePrefix(text, ".reuse")) // A hint that follows the allocation.
      continue;
    if (const char sign = text.front(); !isWordCharacter(sign)) {
      in_address = sign == '[' || (in_address && sign != ']');
      result += sign;
      text.remove_prefix(1);
      continue;
    }
    const std::string_view word(text.begin(),
                                std::ranges::find_if_not(text, [](char c) { return isWordCharacter(c); }));
    text.remove_prefix(word.size());
    if (mask_numbers && in_address && llvm::isDigit(word.front()) && !result.ends_with('.')) {
      // An offset of zero is not written, so none is.
      while (result.ends_with('+') || result.ends_with('-'))
        result.pop_back();
    } else if (word.starts_with('$') || std::ranges::count(word, '_') > 0) {
      result += mask_numbers && contains(word, "_param_") ? withoutNumber(stableWord(word)) : stableWord(word);
    } else {
      result += mask_numbers && isRegister(word) ? withoutNumber(word) : word;
    }
  }
}

std::vector<std::string> normalize(const Code& code, bool mask_numbers) {
  std::vector<std::string> texts;
  texts.reserve(code.size());
  for (const Instruction& instruction : code)
    texts.push_back(normalizeInstruction(instruction.text, mask_numbers));
  return texts;
}

} // namespace

std::string normalizeInstruction(std::string_view text, bool mask_numbers) {
  std::string result;
  appendNormalized(result, text, mask_numbers);
  return result;
}

CodeClass classifyCode(const Code& base, const Code& head) {
  if (base.size() != head.size())
    return CodeClass::changed;
  if (normalize(base, false) == normalize(head, false))
    return CodeClass::identical;
  std::vector<std::string> before = normalize(base, true);
  std::vector<std::string> after = normalize(head, true);
  if (before == after)
    return CodeClass::renumbered;
  std::ranges::sort(before);
  std::ranges::sort(after);
  return before == after ? CodeClass::reordered : CodeClass::changed;
}

CodeDiff diffCode(const Code& base, const Code& head, CodeForm form) {
  const std::vector<std::string> before = normalize(base, true);
  const std::vector<std::string> after = normalize(head, true);
  CodeDiff diff{form, classifyCode(base, head)};
  std::size_t in_base = 0;
  std::size_t in_head = 0;
  for (const Edit edit : diffSequences(std::vector<std::string_view>(before.begin(), before.end()),
                                       std::vector<std::string_view>(after.begin(), after.end()))) {
    DiffLine line{edit, edit == Edit::removed ? before[in_base] : after[in_head]};
    const Instruction& shown = edit == Edit::removed ? base[in_base] : head[in_head];
    if (!shown.origin.empty()) {
      line.file = shown.origin.back().file;
      line.line = shown.origin.back().line;
    }
    if (edit != Edit::added)
      line.base = base[in_base++].text;
    if (edit != Edit::removed)
      line.head = head[in_head++].text;
    diff.removed += edit == Edit::removed ? 1 : 0;
    diff.added += edit == Edit::added ? 1 : 0;
    diff.lines.push_back(std::move(line));
  }
  return diff;
}

CodeSketch sketchPtx(CodeSource& source, const KernelResult& result) {
  const std::hash<std::string_view> hash;
  CodeSketch sketch;
  std::uint64_t previous = 0;
  std::string normalized;
  source.visitPtx(result, [&](std::string_view opcode, std::string_view text) {
    const std::uint64_t own = hash(opcode);
    sketch.opcodes.push_back(own);
    sketch.opcodes.push_back((std::exchange(previous, own) * 31) + own + 1);
    appendNormalized(normalized, text, true);
  });
  std::ranges::sort(sketch.opcodes);
  std::erase_if(normalized, [](char c) { return llvm::isSpace(c); });
  sketch.whole = hash(normalized);
  return sketch;
}

} // namespace culens
