#include "analyzer/predict/program/operations.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace culens::predict {
namespace {

using Kind = sass::Operand::Kind;
using sass::Op;
using namespace mode;

// clang-format off
const std::unordered_map<std::string_view, Set> modifiers{
    {"X", extended}, {"EX", extended}, {"HI", high}, {"WIDE", wide}, {"U32", is_unsigned}, {"S32", is_signed},
    {"U64", is_unsigned | bits64}, {"S64", is_signed | bits64}, {"64", bits64}, {"U16", is_unsigned | bits16},
    {"S16", is_signed | bits16}, {"U8", is_unsigned | bits8}, {"S8", is_signed | bits8}, {"SX32", sign_extend},
    {"L", left}, {"W", wrap}, {"LT", less}, {"EQ", equal}, {"GT", greater}, {"LE", less | equal},
    {"GE", greater | equal}, {"NE", less | greater}, {"LTU", less | unordered}, {"EQU", equal | unordered},
    {"GTU", greater | unordered}, {"LEU", less | equal | unordered}, {"GEU", greater | equal | unordered},
    {"NEU", less | greater | unordered}, {"NAN", unordered}, {"NUM", less | equal | greater}, {"OR", with_or},
    {"XOR", with_xor}, {"RZ", to_zero}, {"TRUNC", to_zero}, {"RM", down}, {"FLOOR", down}, {"DOWN", down}, {"RP", up},
    {"CEIL", up}, {"UP", up}, {"SAT", saturate}, {"RELU", saturate}, {"SH", from_top}, {"ANY", any}, {"ALL", all},
    {"BFLY", butterfly}, {"SUM", sum}, {"MIN", minimum}, {"MAX", maximum}, {"RCP", reciprocal}, {"SQRT", root},
    {"RSQ", reciprocal | root}, {"EX2", power}, {"LG2", logarithm}, {"S", shared}, {"G", global},
    // These name the default, or say only which unit is to do the work.
    {"AND", 0}, {"R", 0}, {"LUT", 0}, {"MOV", 0}, {"IADD", 0}, {"SHL", 0}, {"FTZ", 0}, {"NTZ", 0}, {"F32", 0},
    {"IDX", 0}, {"E", 0}, {"32", 0}, {"BROADCAST", 0},
};

constexpr Set sign = is_signed | is_unsigned;
constexpr Set order = less | equal | greater | with_or | with_xor;
constexpr Set rounding = to_zero | down | up;

/// Each with the modes that it can have.
const std::unordered_map<Op, Operation> operations{
    {Op::mov, {Action::move, bits64}}, {Op::s2r, {Action::move}}, {Op::sel, {Action::select, bits64}},
    {Op::iadd, {Action::add, extended | bits64}}, {Op::iadd3, {Action::add, extended | bits64}},
    {Op::viadd, {Action::add, sign}}, {Op::imad, {Action::multiply_add, extended | high | wide | sign}},
    {Op::imul, {Action::multiply_add, high | wide | sign}},
    {Op::lea, {Action::shift_add, extended | high | sign_extend}},
    {Op::shf, {Action::shift, left | wrap | high | sign | bits64}}, {Op::lop3, {Action::logic}},
    {Op::isetp, {Action::compare, order | extended | sign | bits64}},
    {Op::imnmx, {Action::extreme, sign | saturate | bits64}}, {Op::imnmx3, {Action::add_extreme, sign | saturate}},
    {Op::viaddmnmx, {Action::add_extreme, sign | saturate}}, {Op::iabs, {Action::absolute}},
    {Op::popc, {Action::count_bits}}, {Op::brev, {Action::reverse_bits}},
    {Op::flo, {Action::find_bit, sign | from_top}}, {Op::bmsk, {Action::bit_mask, wrap}},
    {Op::sgxt, {Action::extend, sign | wrap}}, {Op::prmt, {Action::permute}}, {Op::plop3, {Action::predicate_logic}},
    {Op::fadd, {Action::float_add, rounding | saturate}}, {Op::fmul, {Action::float_multiply, rounding | saturate}},
    {Op::ffma, {Action::float_fma, rounding | saturate}}, {Op::fmnmx, {Action::float_extreme}},
    {Op::fsetp, {Action::float_compare, order | unordered}}, {Op::frnd, {Action::float_round, rounding}},
    {Op::mufu, {Action::float_function, reciprocal | root | power | logarithm}},
    {Op::i2f, {Action::to_float, rounding | sign | bits64 | bits16 | bits8}},
    {Op::f2i, {Action::to_integer, rounding | sign | bits64 | bits16}}, {Op::r2ur, {Action::first_lane}},
    {Op::shfl, {Action::shuffle, up | down | butterfly}}, {Op::vote, {Action::vote, any | all | equal}},
    {Op::match, {Action::match, any}},
    {Op::redux, {Action::reduce, sum | minimum | maximum | with_or | with_xor | sign}}, {Op::elect, {Action::elect}},
    {Op::qspc, {Action::query_space, shared | global | left}},
};
// clang-format on

/// The number at the start of the text, which it then leaves out, with the letter after it.
int consumeNumber(std::string_view& text) {
  int number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  text.remove_prefix(std::min(text.size(), static_cast<std::size_t>(end - text.begin()) + 1));
  return std::clamp(number, 0, 1024);
}

bool isTexture(const sass::Instruction& instruction) {
  return instruction.category == sass::Category::global_memory && instruction.opcode.starts_with('T');
}

int tensorResultWords(const sass::Instruction& instruction) {
  const auto [m, n, k] = matrixShape(instruction);
  const int threads = instruction.name().ends_with("GMMA") ? 128 : warp_size;
  const int bytes = instruction.name() == "DMMA" ? 8 : instruction.has("F16") && !instruction.has("F32") ? 2 : 4;
  return std::max(2, m * n * bytes / threads / 4);
}

} // namespace

std::optional<Operation> operationOf(const sass::Instruction& instruction) {
  const auto found = operations.find(instruction.op);
  if (found == operations.end() || (instruction.op == Op::redux && instruction.has("F32")))
    return std::nullopt;
  Operation operation{found->second.action};
  for (auto rest = std::string_view(instruction.opcode).substr(instruction.name().size()); !rest.empty();) {
    const std::string_view name = rest.substr(1, rest.find('.', 1) - 1);
    rest.remove_prefix(name.size() + 1);
    const auto modifier = modifiers.find(name);
    if (modifier == modifiers.end() || (modifier->second & ~found->second.modes) != 0)
      return std::nullopt;
    operation.modes |= modifier->second;
  }
  if (instruction.op == Op::viaddmnmx)
    operation.modes |= sum;
  if (instruction.op == Op::qspc && (operation.modes & left) != 0)
    operation.modes = local;
  return operation;
}

std::size_t resultOperands(const sass::Instruction& instruction) {
  const auto& operands = instruction.operands;
  if (operands.empty() || instruction.category == sass::Category::control || instruction.op == Op::warpsync ||
      instruction.op == Op::bar)
    return 0;
  if (instruction.op == Op::vote || instruction.op == Op::elect)
    return operands.size() - 1;
  if (instruction.op == Op::plop3 || isTexture(instruction))
    return std::min<std::size_t>(operands.size(), operands[0].is(Kind::reg) || !isTexture(instruction) ? 2 : 3);
  if (const auto* address = instruction.first(Kind::memory))
    return static_cast<std::size_t>(address - operands.data());
  std::size_t count = 0;
  const auto take = [&](Kind kind) { return count < operands.size() && operands[count].is(kind) && ++count > 0; };
  while (take(Kind::predicate)) {
  }
  if (instruction.op != Op::fchk && !contains(instruction.name(), "SETP") && take(Kind::reg))
    while (take(Kind::predicate)) {
    }
  return count;
}

int resultWords(const sass::Instruction& instruction, int first) {
  const std::string_view name = instruction.name();
  const int most = first % 4 == 0 ? 4 : first % 2 == 0 ? 2 : 1;
  if (!instruction.known || name == "SULD")
    return most;
  if (const int bytes = instruction.accessBytes(); bytes > 0)
    return instruction.has("SPIN") ? 1 : std::clamp(bytes / 4, 1, 4);
  if (instruction.category == sass::Category::tensor)
    return tensorResultWords(instruction);
  if (name == "LDTM") {
    std::string_view repeats = instruction.opcode;
    repeats.remove_prefix(std::min(repeats.size(), repeats.find(".x") + 2));
    return std::max(1, consumeNumber(repeats)) * (instruction.has("16dp256bit")   ? 4
                                                  : instruction.has("16dp128bit") ? 2
                                                                                  : 1);
  }
  bool pair = false;
  switch (instruction.op) {
  case Op::f2f: pair = instruction.opcode.starts_with("F2F.F64"); break;
  case Op::i2f:
  case Op::frnd: pair = instruction.has("F64"); break;
  case Op::cs2r: pair = !instruction.has("32"); break;
  case Op::shf:
  case Op::match: break;
  default:
    pair = instruction.category == sass::Category::fp64 || isTexture(instruction) || name == "LEPC" ||
           name == "SYNCS" || (instruction.category == sass::Category::fp32 && name.ends_with('2')) ||
           (contains(instruction.opcode, ".") && (instruction.has("WIDE") || instruction.has("64") ||
                                                  instruction.has("U64") || instruction.has("S64")));
  }
  return pair ? std::min(most, 2) : 1;
}

std::array<int, 3> matrixShape(const sass::Instruction& instruction) {
  for (std::string_view shape : split(instruction.opcode, '.')) {
    if (shape.size() < 3 || shape.find_first_not_of("0123456789x") != std::string_view::npos)
      continue;
    if (contains(shape, "x"))
      return {consumeNumber(shape), consumeNumber(shape), consumeNumber(shape)};
    const int m = shape.starts_with("16") ? 16 : 8;
    shape.remove_prefix(m == 16 ? 3 : 2);
    return {m, 8, consumeNumber(shape)};
  }
  return {};
}

} // namespace culens::predict
