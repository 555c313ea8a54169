#include "analyzer/sass/instruction.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace culens::sass {
namespace {

using Kind = Operand::Kind;

std::optional<std::int64_t> parseHex(std::string_view text) {
  const bool negative = consumePrefix(text, "-");
  std::uint64_t value = 0;
  if (!consumePrefix(text, "0x") || std::from_chars(text.begin(), text.end(), value, 16).ptr != text.end())
    return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

/// The number in `R12` or `P3`, after the letters. `last` is the number of the one that `last_name` stands for.
std::optional<int> registerNumber(std::string_view text, std::string_view last_name, int last) {
  int number = 0;
  if (text == last_name)
    return last;
  const auto read = std::from_chars(text.begin(), text.end(), number);
  return read.ec == std::errc() && read.ptr == text.end() && number >= 0 && number < last ? std::optional(number)
                                                                                          : std::nullopt;
}

bool readRegister(std::string_view text, Operand& operand) {
  constexpr int barriers = 16;
  const auto dot = text.find('.');
  std::string_view name = text.substr(0, dot);
  const bool uniform = consumePrefix(name, "U");
  const char file = name.empty() ? ' ' : name.front();
  const auto number = file == 'R'   ? registerNumber(name.substr(1), "Z", zero_register)
                      : file == 'P' ? registerNumber(name.substr(1), "T", true_predicate)
                      : file == 'B' ? registerNumber(name.substr(1), "15", barriers - 1)
                                    : std::nullopt;
  if (!number)
    return false;
  operand.kind = file == 'R' ? Kind::reg : file == 'P' ? Kind::predicate : Kind::barrier;
  operand.uniform = uniform;
  operand.index = *number;
  if (dot != std::string_view::npos)
    operand.name = text.substr(dot + 1);
  return true;
}

/// Reads what stands between an address's brackets.
bool readAddress(std::string_view text, Operand& operand) {
  for (const std::string_view term : split(text, '+')) {
    Operand part;
    if (const auto offset = parseHex(term)) {
      operand.value = *offset;
    } else if (!readRegister(term, part) || !part.is(Kind::reg)) {
      return false;
    } else if (part.uniform) {
      operand.uniform_index = part.index;
    } else {
      operand.index = part.index;
      operand.scale = part.name == "X4" ? 4 : part.name == "X8" ? 8 : part.name == "X16" ? 16 : 1;
      operand.name = std::move(part.name);
    }
  }
  return true;
}

bool readBracketed(std::string_view text, Operand& operand) {
  const auto open = text.rfind('[');
  const auto close = text.rfind(']');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open ||
      !readAddress(text.substr(open + 1, close - open - 1), operand))
    return false;
  if (open == 0 || text.starts_with("desc[")) {
    operand.kind = Kind::memory;
    return true;
  }
  const auto bank = text.starts_with("c[") ? parseHex(between(text, "[", "]")) : std::nullopt;
  if (!bank)
    return false;
  operand.kind = Kind::constant;
  operand.bank = static_cast<int>(*bank);
  operand.name = text.substr(std::min(close + 2, text.size()));
  return true;
}

bool readNumber(std::string_view text, Operand& operand) {
  if (const auto integer = parseHex(text)) {
    operand.kind = Kind::integer;
    operand.value = *integer;
    return true;
  }
  consumePrefix(text, "+");
  if (text.ends_with("NAN"))
    operand.real = std::numeric_limits<double>::quiet_NaN();
  else if (text.empty() || std::from_chars(text.begin(), text.end(), operand.real).ptr != text.end())
    return false;
  operand.kind = Kind::real;
  return true;
}

Operand parseOperand(std::string_view whole) {
  Operand operand;
  if (whole.starts_with("`("))
    return {.kind = Kind::label, .name = std::string(whole.substr(2, whole.rfind(')') - 2))};
  if (readNumber(whole, operand))
    return operand;

  std::string bare(whole);
  if (const auto reuse = bare.find(".reuse"); reuse != std::string::npos)
    bare.erase(reuse, std::string_view(".reuse").size());
  operand.absolute = std::erase(bare, '|') > 0;
  std::string_view text = bare;
  operand.negated = consumePrefix(text, "-");
  operand.inverted = consumePrefix(text, "~") || consumePrefix(text, "!");
  if (text.starts_with("SR") || text == "PR" || text == "UPR" || text.starts_with("PR."))
    return {.kind = Kind::special, .name = std::string(text)};
  if (contains(text, "[") ? readBracketed(text, operand) : readRegister(text, operand))
    return operand;
  return {.name = std::string(whole)};
}

void readOperands(std::string_view text, Instruction& instruction) {
  // nvdisasm lists where an indirect branch can go in a remark after the operands.
  const std::string_view listed_targets = between(text, "(*\"BRANCH_TARGETS ", "\"*)");
  text = trim(text.substr(0, text.find("(*\"")));
  instruction.operands.reserve(static_cast<std::size_t>(std::ranges::count(text, ',')) + 1);
  // Jumps divide their register from their target by a blank.
  const bool blank_divides = instruction.op == Op::ret || instruction.op == Op::brx || instruction.op == Op::call;
  while (!text.empty()) {
    const auto end = blank_divides ? text.find_first_of(", ") : text.find(',');
    instruction.operands.push_back(parseOperand(trim(text.substr(0, end))));
    text = end == std::string_view::npos ? "" : trim(text.substr(end + 1));
  }
  if (!listed_targets.empty())
    for (const std::string_view label : split(listed_targets, ','))
      instruction.operands.push_back({.kind = Kind::label, .name = std::string(trim(label))});
}

std::string_view consumeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return word;
}

} // namespace

bool Instruction::has(std::string_view modifier) const {
  for (auto at = opcode.find('.'); at != std::string::npos;) {
    const auto next = opcode.find('.', at + 1);
    if (std::string_view(opcode).substr(at + 1, next - at - 1) == modifier)
      return true;
    at = next;
  }
  return false;
}

const Operand* Instruction::first(Operand::Kind kind) const {
  const auto found = std::ranges::find(operands, kind, &Operand::kind);
  return found == operands.end() ? nullptr : &*found;
}

bool Instruction::isConditional() const {
  const Operand* condition = first(Kind::predicate);
  return !guard.isTrue() || (condition != nullptr && !condition->isTrue()) || has("DIV") || has("CONV");
}

int Instruction::accessBytes() const {
  if (op < Op::ld || op > Op::ldc)
    return 0;
  if (op == Op::ldsm || op == Op::stsm)
    return has("4") ? 16 : has("2") ? 8 : 4;
  if (has("256"))
    return 32;
  if (has("128") || has("F32x4") || has("F16x8") || has("BF16x8"))
    return 16;
  if (has("64") || has("F64") || has("S64") || has("U64") || has("F32x2") || has("F16x4") || has("BF16x4"))
    return 8;
  if (has("U16") || has("S16"))
    return 2;
  return has("U8") || has("S8") ? 1 : 4;
}

Instruction parseInstruction(std::string_view text) {
  Instruction instruction{.text = std::string(text)};
  if (consumePrefix(text, "@"))
    instruction.guard = parseOperand(consumeWord(text));
  instruction.opcode = consumeWord(text);
  const Opcode opcode = opcodeNamed(instruction.name());
  instruction.op = opcode.op;
  instruction.category = opcode.category;
  instruction.known = opcode.known;
  readOperands(text, instruction);
  return instruction;
}

} // namespace culens::sass
