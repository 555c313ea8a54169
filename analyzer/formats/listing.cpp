#include "analyzer/formats/listing.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace culens {
namespace {

std::string onOneLine(std::string_view text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

} // namespace

std::vector<const PtxFunction*> reachableFunctions(const PtxModule& module, const PtxFunction& function) {
  std::vector<const PtxFunction*> reached{&function};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (!contains(reached[next]->text, "call"))
      continue;
    for (const auto& call : parsePtxBody(*reached[next], PtxDetail::instructions).calls)
      if (const PtxFunction* callee = module.find(call.first);
          callee != nullptr && !llvm::is_contained(reached, callee))
        reached.push_back(callee);
  }
  return reached;
}

std::vector<Instruction> listPtx(const PtxModule& module, const PtxFunction& kernel) {
  std::vector<Instruction> listing;
  for (const PtxFunction* function : reachableFunctions(module, kernel)) {
    const PtxBody body = parsePtxBody(*function);
    for (const PtxInstruction& instruction : body.instructions)
      listing.push_back({.text = onOneLine(instruction.text),
                         .opcode = std::string(instruction.opcode),
                         .function = std::string(function->name),
                         .ptx_line = instruction.line,
                         .origin = originOf(module, body, instruction.location),
                         .loop_depth = instruction.loop_depth});
  }
  return listing;
}

std::vector<LineCost> costByLine(const Listing& listing, const LineFolding& folding) {
  std::map<SourceLine, LineCost> costs;
  const auto cost_of = [&](const Instruction& instruction) -> LineCost* {
    const SourceLine* line = folding.lineOf(instruction.origin);
    if (line == nullptr)
      return nullptr;
    const Figure start = listing.sass.empty() ? Figure() : 0;
    const LineCost empty{.file = line->file,
                         .line = line->line,
                         .sass_instructions = start,
                         .spill_stores = start,
                         .spill_loads = start};
    return &costs.try_emplace(*line, empty).first->second;
  };
  const auto add = [](Figure& total, bool counts) { total = total.value_or(0) + (counts ? 1 : 0); };

  for (const Instruction& instruction : listing.ptx)
    if (LineCost* cost = cost_of(instruction)) {
      ++cost->ptx_instructions;
      if (listing.sass.empty())
        cost->loop_depth = std::max(cost->loop_depth, instruction.loop_depth);
    }
  for (const Instruction& instruction : listing.sass)
    if (LineCost* cost = cost_of(instruction)) {
      add(cost->sass_instructions, true);
      add(cost->spill_stores, instruction.spill == SpillRole::store);
      add(cost->spill_loads, instruction.spill == SpillRole::load);
      cost->live_registers = std::max(cost->live_registers, instruction.live_registers);
      cost->loop_depth = std::max(cost->loop_depth, instruction.loop_depth);
    }

  std::vector<LineCost> lines;
  lines.reserve(costs.size());
  for (auto& entry : costs)
    lines.push_back(std::move(entry.second));
  return lines;
}

} // namespace culens
