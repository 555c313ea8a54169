#include "analyzer/formats/code_patterns.h"

#include "analyzer/formats/names.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::size_t max_lines_per_kind = 8;

/// Counts instructions by the user's line.
class LineTally {
public:
  LineTally(EvidenceKind kind, const IsUserFile& is_user_file) : kind_(kind), is_user_file_(is_user_file) {}

  Evidence& add(const std::vector<SourceLine>& origin, int loop_depth) {
    const SourceLine* line = userLineOf(origin, is_user_file_);
    Evidence& evidence = lines_[line != nullptr ? *line : SourceLine{}];
    evidence.kind = kind_;
    if (line != nullptr) {
      evidence.file = line->file;
      evidence.line = line->line;
    }
    ++evidence.instructions;
    evidence.loop_depth = std::max(evidence.loop_depth, loop_depth);
    return evidence;
  }

  void appendWorstTo(std::vector<Evidence>& all) const {
    std::vector<Evidence> worst;
    worst.reserve(lines_.size());
    for (const auto& entry : lines_)
      worst.push_back(entry.second);
    std::ranges::stable_sort(worst, std::greater(), [](const Evidence& evidence) {
      return std::tuple(evidence.line.has_value(), evidence.loop_depth, evidence.instructions);
    });
    worst.resize(std::min(worst.size(), max_lines_per_kind));
    all.insert(all.end(), worst.begin(), worst.end());
  }

private:
  EvidenceKind kind_;
  const IsUserFile& is_user_file_;
  std::map<SourceLine, Evidence> lines_;
};

std::string_view operation(const PtxInstruction& instruction) {
  return instruction.opcode.substr(0, instruction.opcode.find('.'));
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<std::string_view> operandsOf(const PtxInstruction& instruction) {
  std::vector<std::string_view> operands = split(instruction.operands, ',');
  for (std::string_view& operand : operands)
    operand = trim(operand);
  return operands;
}

/// Whether the kernel is given or returns doubles, in which case computing with them is its purpose.
bool handlesDoubles(const PtxFunction& kernel, const PtxBody& body) {
  return contains(readableName(kernel.name).full, "double") ||
         std::ranges::any_of(body.instructions, [](const PtxInstruction& instruction) {
           return isOneOf(operation(instruction), {"ld", "st", "atom", "red"}) &&
                  instruction.opcode.ends_with(".f64") &&
                  (contains(instruction.opcode, ".global") || contains(instruction.opcode, ".shared"));
         });
}

/// Arithmetic on a float that was just widened. Widening for printf feeds no arithmetic, and the double in the
/// slow path of sinf comes from an integer, so neither counts.
void tallyDoubleMath(const PtxModule& module, const PtxBody& body, LineTally& tally) {
  std::set<std::string_view> widened;
  for (const PtxInstruction& instruction : body.instructions) {
    if (!contains(instruction.opcode, ".f64"))
      continue;
    const std::vector<std::string_view> operands = operandsOf(instruction);
    if (operation(instruction) == "cvt" && instruction.opcode.ends_with(".f64.f32"))
      widened.insert(operands.front());
    else if (isOneOf(operation(instruction), {"add", "sub", "mul", "fma", "mad", "div", "sqrt", "rcp", "rsqrt"}) &&
             std::ranges::any_of(operands, [&](std::string_view operand) { return widened.contains(operand); }))
      tally.add(originOf(module, body, instruction.location), instruction.loop_depth);
  }
}

/// The registers that only ever hold one fixed place in the frame. What is read through them is a variable whose
/// address was taken, and no array.
std::set<std::string_view> fixedFrameAddresses(const PtxBody& body) {
  std::set<std::string_view> fixed{"%SP", "%SPL"};
  std::set<std::string_view> written;
  for (const PtxInstruction& instruction : body.instructions) {
    const std::vector<std::string_view> operands = operandsOf(instruction);
    if (operands.size() < 2 || operands[0].starts_with("%SP"))
      continue;
    const bool keeps_place = isOneOf(operation(instruction), {"mov", "cvta"}) ||
                             (operation(instruction) == "add" && parseInteger(operands.back()));
    if (written.insert(operands[0]).second && keeps_place && fixed.contains(operands[1]))
      fixed.insert(operands[0]);
    else
      fixed.erase(operands[0]);
  }
  return fixed;
}

/// Reads of local memory at a computed address. Writes alone are printf's arguments; and sinf and its kin keep a
/// table there for huge arguments, a path that hardly ever runs.
void tallyLocalArrays(const PtxModule& module, const PtxBody& body, LineTally& tally) {
  const auto position = [&](const PtxInstruction& instruction) {
    const std::vector<SourceLine> origin = originOf(module, body, instruction.location);
    return origin.empty() ? SourceLine{} : origin.front();
  };
  std::set<SourceLine> trigonometry;
  for (const PtxInstruction& instruction : body.instructions)
    if (contains(instruction.operands, "__cudart_i2opi"))
      trigonometry.insert(position(instruction));
  // The table's address may be hoisted away from its line, but the reads follow a loop of multiplications by it.
  bool after_reduction = false;
  const std::set<std::string_view> fixed = fixedFrameAddresses(body);
  for (const PtxInstruction& instruction : body.instructions) {
    const bool stores_product = instruction.opcode == "st.local.u32" && contains(instruction.operands, ", %rd");
    if (!trigonometry.empty() && (instruction.opcode == "mad.lo.cc.u32" || stores_product))
      after_reduction = true;
    if (instruction.opcode == "cvt.rn.f64.s64")
      after_reduction = false;
    const std::string_view address = between(instruction.operands, "[", "]");
    if (instruction.opcode.starts_with("ld.local") && !after_reduction &&
        !fixed.contains(address.substr(0, address.find('+'))) && !trigonometry.contains(position(instruction)))
      tally.add(originOf(module, body, instruction.location), instruction.loop_depth);
  }
}

bool isLibraryRoutine(const PtxFunction& function) { return function.name.starts_with("__internal_"); }

bool canReach(const PtxModule& module, const PtxFunction& from, const PtxFunction& to) {
  const std::vector<const PtxFunction*> reached = reachableFunctions(module, from);
  return std::ranges::find(reached, &to) != reached.end();
}

void tallyRecursion(const PtxModule& module, const PtxFunction& function, const PtxBody& body, LineTally& tally) {
  std::set<std::string_view> harmless;
  for (const auto& [name, index] : body.calls) {
    const PtxFunction* callee = module.find(name);
    if (callee == nullptr || harmless.contains(name) || !canReach(module, *callee, function)) {
      harmless.insert(name);
      continue;
    }
    std::vector<SourceLine> origin = originOf(module, body, body.instructions[index].location);
    if (origin.empty() && !body.locations.empty())
      origin = originOf(module, body, 0);
    tally.add(origin, 0).text = readableName(function.name).full;
    return;
  }
}

/// A kernel that writes nothing before it ends, or before a trap that every thread reaches.
std::optional<EvidenceKind> stubKind(const PtxBody& body) {
  for (const PtxInstruction& instruction : body.instructions) {
    const std::string_view name = operation(instruction);
    if (instruction.guarded)
      return std::nullopt;
    if (name == "trap" || (name == "call" && contains(instruction.operands, "__assertfail")))
      return EvidenceKind::trap_only;
    if (isOneOf(name, {"ret", "exit"}))
      return &instruction == &body.instructions.front() ? std::optional(EvidenceKind::empty) : std::nullopt;
    const bool passes_argument =
        name == "st" && (contains(instruction.opcode, ".local") || contains(instruction.opcode, ".param"));
    const bool prints = name == "call" && contains(instruction.operands, "vprintf");
    if (!passes_argument && !prints && !isOneOf(name, {"mov", "cvt", "cvta", "add", "ld"}))
      return std::nullopt;
  }
  return std::nullopt;
}

} // namespace

std::optional<EvidenceKind> findStub(const PtxFunction& kernel) {
  // It shows in the first instructions, which follow the declarations.
  constexpr std::size_t enough = 8192;
  PtxFunction head = kernel;
  head.text = head.text.substr(0, head.body_offset + enough);
  return stubKind(parsePtxBody(head));
}

std::vector<Evidence> findPtxPatterns(const PtxModule& module, const PtxFunction& kernel,
                                      const IsUserFile& is_user_file) {
  std::vector<Evidence> evidence;
  LineTally local_arrays(EvidenceKind::local_array, is_user_file);
  LineTally double_math(EvidenceKind::double_math, is_user_file);
  LineTally recursion(EvidenceKind::recursion, is_user_file);
  bool float_kernel = false;
  for (const PtxFunction* function : reachableFunctions(module, kernel)) {
    if (isLibraryRoutine(*function))
      continue;
    const PtxBody body = parsePtxBody(*function);
    if (function == &kernel) {
      float_kernel = !handlesDoubles(kernel, body);
      if (const auto kind = stubKind(body))
        evidence.push_back({.kind = *kind});
    }
    if (float_kernel)
      tallyDoubleMath(module, body, double_math);
    if (body.local_bytes > 0)
      tallyLocalArrays(module, body, local_arrays);
    if (!function->is_kernel)
      tallyRecursion(module, *function, body, recursion);
  }
  for (const LineTally* tally : {&local_arrays, &double_math, &recursion})
    tally->appendWorstTo(evidence);
  return evidence;
}

std::vector<Evidence> findSpillLines(const std::vector<Instruction>& sass, const IsUserFile& is_user_file) {
  LineTally tally(EvidenceKind::spill, is_user_file);
  for (const Instruction& instruction : sass)
    if (instruction.spill != SpillRole::none)
      tally.add(instruction.origin, instruction.loop_depth);
  std::vector<Evidence> evidence;
  tally.appendWorstTo(evidence);
  return evidence;
}

std::optional<EvidenceKind> advisoryKind(std::string_view message) {
  if (contains(message, "wgmma") && contains(message, "serialized"))
    return EvidenceKind::wgmma_serialized;
  if (contains(message, "setmaxnreg") && contains(message, "ignored"))
    return EvidenceKind::setmaxnreg_ignored;
  if (contains(message, "ignor") && (contains(message, "minnctapersm") || contains(message, "maxntid")))
    return EvidenceKind::bounds_ignored;
  return std::nullopt;
}

} // namespace culens
