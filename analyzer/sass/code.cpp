#include "analyzer/sass/code.h"

#include "analyzer/sass/control_flow.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace culens::sass {
namespace {

class CodeReader {
public:
  void readSection(std::string_view listing) {
    for (std::string_view line : splitLines(listing)) {
      line = trim(line);
      if (consumePrefix(line, "//## File "))
        readLocation(line);
      else if (line.starts_with("/*"))
        readInstruction(line);
      else
        readLabel(trim(line.substr(0, line.find("//"))));
    }
    endFunction();
    ++section_;
  }

  Code finish() {
    for (Instruction& instruction : code_.instructions)
      for (const Operand& operand : instruction.operands) {
        const auto label = operand.is(Operand::Kind::label) ? labels_.find(operand.name) : labels_.end();
        if (label != labels_.end() && label->second < size())
          instruction.targets.push_back(label->second);
      }
    traceControlFlow(code_);
    return std::move(code_);
  }

private:
  [[nodiscard]] int size() const { return static_cast<int>(code_.instructions.size()); }

  void readLocation(std::string_view text) {
    auto file = consumeQuoted(text);
    const auto line = consumePrefix(text, ", line") ? consumeInteger(text) : std::nullopt;
    if (!file || !line)
      return;
    if (file->starts_with(".nv_debug_ptx_txt")) {
      ptx_line_ = static_cast<int>(*line);
      return;
    }
    if (!chain_continues_)
      chain_.clear();
    chain_continues_ = contains(text, "inlined at");
    if (*line > 0)
      chain_.push_back({std::move(*file), static_cast<int>(*line)});
    origin_ = none;
  }

  void readLabel(std::string_view label) {
    if (!label.ends_with(':'))
      return;
    label.remove_suffix(1);
    if (!label.starts_with('.')) {
      endFunction();
      // A kernel's own copy of a callee is `$KERNEL$CALLEE`.
      function_name_ = label.starts_with('$') ? label.substr(label.find('$', 1) + 1) : label;
    }
    labels_[label] = size();
  }

  void readInstruction(std::string_view line) {
    const std::string_view text = trim(between(line, "*/", ";"));
    const std::string_view digits = between(line, "/*", "*/");
    std::int64_t address = 0;
    if (text.empty() || digits.empty() ||
        std::from_chars(digits.begin(), digits.end(), address, 16).ptr != digits.end())
      return;
    Instruction& instruction = code_.instructions.emplace_back(parseInstruction(text));
    instruction.address = address;
    instruction.function = static_cast<int>(code_.functions.size());
    instruction.origin = currentOrigin();
    instruction.ptx_line = ptx_line_;
    if (std::string_view columns = between(line, "// |", "|"); !columns.empty())
      instruction.live_registers = consumeInteger(columns).value_or(0);
  }

  int currentOrigin() {
    if (origin_ == none) {
      const auto [entry, is_new] = origins_.try_emplace(chain_, static_cast<int>(code_.origins.size()));
      if (is_new)
        code_.origins.push_back(chain_);
      origin_ = entry->second;
    }
    return origin_;
  }

  /// A section ends in a branch to itself, and then NOPs up to the alignment.
  void dropPadding() {
    int last = size() - 1;
    while (last >= function_start_ && code_.instructions[last].op == Op::nop)
      --last;
    if (last < function_start_ || code_.instructions[last].op != Op::bra ||
        code_.instructions[last].isConditional())
      return;
    const Operand* target = code_.instructions[last].first(Operand::Kind::label);
    if (const auto label = target != nullptr ? labels_.find(target->name) : labels_.end();
        label != labels_.end() && label->second == last) {
      labels_.erase(label);
      code_.instructions.resize(static_cast<std::size_t>(last));
    }
  }

  void endFunction() {
    dropPadding();
    if (size() > function_start_)
      code_.functions.push_back({std::string(function_name_), function_start_, size(), section_});
    function_start_ = size();
    chain_.clear();
    origin_ = 0;
    ptx_line_ = 0;
  }

  Code code_;
  std::unordered_map<std::string_view, int> labels_;
  std::map<std::vector<SourceLine>, int> origins_{{{}, 0}};
  std::string_view function_name_;
  int function_start_ = 0;
  int section_ = 0;
  std::vector<SourceLine> chain_;
  int origin_ = 0; ///< Of `chain_`, once an instruction has needed it.
  int ptx_line_ = 0;
  bool chain_continues_ = false;
};

} // namespace

int Code::calleeOf(const Instruction& call) const {
  if (call.op != Op::call || call.targets.size() != 1 || call.first(Operand::Kind::reg) != nullptr)
    return none;
  const int function = instructions[call.targets.front()].function;
  return functions[function].first == call.targets.front() ? function : none;
}

std::map<std::string_view, std::string_view> splitSections(std::string_view listing) {
  constexpr std::string_view marker = "\t.section\t.text.";
  std::map<std::string_view, std::string_view> sections;
  for (auto at = listing.find(marker); at != std::string_view::npos;) {
    const auto next = listing.find(marker, at + 1);
    const std::string_view section = listing.substr(at, next - at);
    sections[between(section, marker, ",")] = section;
    at = next;
  }
  return sections;
}

Code parseCode(std::span<const std::string_view> sections) {
  CodeReader reader;
  for (const std::string_view section : sections)
    reader.readSection(section);
  return reader.finish();
}

std::vector<std::string_view> sectionsReachedFrom(std::string_view kernel,
                                                  const std::map<std::string_view, std::string_view>& sections) {
  std::vector<std::string_view> reached;
  const auto reach = [&](std::string_view name) {
    const auto section = sections.find(name);
    if (section != sections.end() && std::ranges::none_of(reached, [&](std::string_view known) {
          return known.data() == section->second.data();
        }))
      reached.push_back(section->second);
  };
  reach(kernel);
  for (std::size_t next = 0; next < reached.size();) { // It grows on the way.
    const std::string_view text = reached[next++];
    for (auto at = text.find("CALL."); at != std::string_view::npos; at = text.find("CALL.", at + 1))
      reach(between(text.substr(at, text.find(';', at) - at), "`(", ")"));
  }
  return reached;
}

} // namespace culens::sass
