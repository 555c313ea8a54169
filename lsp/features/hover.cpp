#include "lsp/features/hover.h"

#include "analyzer/findings/rules.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/short_names.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"
#include "lsp/features/predictions.h"
#include "lsp/features/summaries.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>

namespace culens::lsp {
namespace {

constexpr std::size_t max_rows = 12;
constexpr std::size_t rows_of_many = 8;
constexpr std::size_t max_name_width = 44;
constexpr std::size_t max_sass_lines = 12;
constexpr std::size_t max_ptx_lines = 8;

const KernelResult* recordedOf(const Row& row) {
  if (!row.unit->recorded || row.unit->recorded == row.unit->result)
    return nullptr;
  for (const KernelResult& result : row.unit->recorded->assessment.kernels)
    if (result.kernel->id == row.kernel().id && result.kernel->arch == row.kernel().arch)
      // Figures from before and after the device link differ for that reason alone.
      return result.kernel->provisional == row.kernel().provisional ? &result : nullptr;
  return nullptr;
}

const Kernel* replacedBy(const Row& row) {
  const auto& replaced = row.unit->result->replaced;
  const auto old = replaced.find({row.kernel().arch, row.kernel().id});
  return old != replaced.end() ? &old->second : nullptr;
}

Figure percentOf(const std::optional<Occupancy>& occupancy) {
  return occupancy ? Figure(std::llrint(occupancy->fraction * 100)) : std::nullopt;
}

/// The gain that takes least, or else the loss that is closest.
std::string nearestCliff(const Occupancy& occupancy) {
  if (occupancy.cliffs.empty())
    return "";
  const Cliff cliff = std::ranges::min(occupancy.cliffs, {}, [](const Cliff& candidate) {
    constexpr std::int64_t bytes_like_one_register = 512;
    const std::int64_t scale = candidate.resource == Limiter::registers ? bytes_like_one_register : 1;
    return std::pair(candidate.change > 0, std::abs(candidate.change) * scale);
  });
  return fmt::format("{:+} {} → {}", cliff.change,
                     cliff.resource != Limiter::registers ? "B shared"
                     : std::abs(cliff.change) == 1        ? "reg"
                                                          : "regs",
                     cliff.blocks_per_sm == 0
                         ? "no launch"
                         : percentText(occupancy.fraction * static_cast<double>(cliff.blocks_per_sm) /
                                       static_cast<double>(occupancy.blocks_per_sm)));
}

std::string launchText(const Occupancy& occupancy) {
  std::string text = fmt::format("blocks of {} ({})", counted(occupancy.block, "thread"),
                                 launchSourceText(occupancy.block_source));
  if (occupancy.dynamic_shared > 0)
    text += fmt::format(" with {} of dynamic shared memory", formatBytes(occupancy.dynamic_shared));
  return text;
}

class KernelTable {
public:
  KernelTable(Markup& page, const KernelSite& site, std::vector<Row> rows) : page_(page), rows_(std::move(rows)) {
    std::set<std::pair<std::string_view, std::string_view>> labels;
    for (const Row& row : rows_) {
      if (const auto occupancy = row.occupancy())
        launches_.insert(launchText(*occupancy));
      needs_unit_ = !labels.emplace(row.kernel().name, row.kernel().arch).second || needs_unit_;
      mixed_ = mixed_ || row.freshness() != rows_.front().freshness();
    }
    with_family_ = site.kind == KernelSite::Kind::use;
  }

  void write() {
    std::vector<Markup::Cells> table{{"Instantiation", "Unit", "Arch", "Regs", "Spills", "Stack", "Shared",
                                      "Dynamic", "Block", "Occupancy", "Limit", "Nearest cliff", "State"}};
    for (const Row& row : rows_)
      table.push_back(cellsOf(row));
    page_.table(std::move(table));

    std::vector<std::string> notes;
    if (launches_.size() == 1)
      notes.push_back("Occupancy is for " + *launches_.begin() + ".");
    if (baseline_ != nullptr)
      notes.push_back(fmt::format("{} since {}.", changed_ ? "In brackets: the change" : "No change",
                                  page_.code(runText(baseline_->assessment.run->info))));
    page_.paragraph(join(notes, " "));
    for (const Row& row : rows_)
      if (const Kernel* old = replacedBy(row))
        writeReplacement(row.kernel(), *old);
  }

private:
  void writeReplacement(const Kernel& kernel, const Kernel& old) {
    // The two names then have just the arguments that the edit has changed.
    std::vector<KernelResult> both{{.kernel = &kernel}, {.kernel = &old}};
    giveShortNames(both);
    page_.paragraph(
        fmt::format("{} takes the place of {}, which had {} regs, {} of spills and {} of shared memory on {}.",
                    labelOf(both.front()), labelOf(both.back()), figureText(old.registers),
                    formatBytes(old.spill_stores.value_or(0) + old.spill_loads.value_or(0)),
                    bytesText(old.shared_bytes), printable(old.arch)));
  }

  [[nodiscard]] std::string labelOf(const KernelResult& kernel) const {
    return page_.code(cutToWidth(instantiationText(kernel, with_family_), max_name_width));
  }

  std::string withChange(const std::string& text, Figure now, Figure before, const char* unit = "") {
    if (!now || !before || now == before)
      return text;
    changed_ = true;
    return fmt::format("{} ({:+}{})", text, *now - *before, unit);
  }

  Markup::Cells cellsOf(const Row& row) {
    const Kernel& kernel = row.kernel();
    const KernelResult* recorded = recordedOf(row);
    const KernelResult& before = recorded != nullptr ? *recorded : *row.result;
    baseline_ = recorded != nullptr ? row.unit->recorded.get() : baseline_;
    const std::optional<Occupancy> occupancy = row.occupancy();
    const Figure spills = totalSpills(*row.result);
    const bool launches = occupancy && occupancy->blocks_per_sm > 0;
    const std::string percent = !occupancy ? "-" : launches ? percentText(occupancy->fraction) : "no launch";
    const bool launch_varies = occupancy && launches_.size() > 1;
    const bool at_worst_launch = row.launch == nullptr || row.result->launches.size() == 1;
    return {
        labelOf(*row.result),
        needs_unit_ ? page_.code(row.result->unit->name.display()) : "",
        printable(kernel.arch),
        withChange(figureText(kernel.registers), kernel.registers, before.kernel->registers),
        withChange(spills > 0 ? bytesText(spills) : figureText(spills), spills, totalSpills(before)),
        kernel.stack_bytes > 0 && spills == 0
            ? withChange(bytesText(kernel.stack_bytes), kernel.stack_bytes, before.kernel->stack_bytes)
            : "",
        withChange(kernel.shared_bytes == 0 ? "0" : bytesText(kernel.shared_bytes), kernel.shared_bytes,
                   before.kernel->shared_bytes),
        launch_varies && occupancy->dynamic_shared > 0 ? formatBytes(occupancy->dynamic_shared) : "",
        launch_varies ? blockText(*occupancy) : "",
        withChange(percent, percentOf(occupancy), at_worst_launch ? percentOf(before.occupancy) : std::nullopt),
        occupancy ? replaceAll(limitersText(*occupancy), "registers", "regs") : "",
        launches ? nearestCliff(*occupancy) : "",
        mixed_ && row.freshness() != Freshness::current ? std::string(nameOf(row.freshness())) : ""};
  }

  static std::string blockText(const Occupancy& occupancy) {
    return std::to_string(occupancy.block) + (occupancy.block_source == LaunchSource::assumed ? " (assumed)" : "");
  }

  Markup& page_;
  std::vector<Row> rows_;
  std::set<std::string> launches_;
  bool with_family_ = false;
  bool needs_unit_ = false;
  bool mixed_ = false;
  bool changed_ = false;
  const LiveResult* baseline_ = nullptr;
};

void writeSummary(Markup& page, const std::vector<Row>& rows) {
  std::vector<Markup::Cells> table{{"Arch", "Regs", "Spilling", "Shared bytes", "Occupancy"}};
  for (const ArchSummary& arch : summarize(rows))
    table.push_back({printable(arch.arch), arch.registers.text(),
                     arch.spilling > 0 ? fmt::format("{} of {}", arch.spilling, arch.instantiations) : "none",
                     arch.shared.text(), arch.occupancyText() + (arch.assumed ? " (block assumed)" : "")});
  page.table(std::move(table));
}

std::vector<const Instruction*> instructionsAt(const std::vector<Instruction>& code, const SourceLine& line) {
  std::vector<const Instruction*> found;
  for (const Instruction& instruction : code)
    if (std::ranges::count(instruction.origin, line) > 0)
      found.push_back(&instruction);
  return found;
}

void writeInstructions(Markup& page, const char* language, const std::vector<const Instruction*>& code,
                       std::size_t limit) {
  std::vector<std::string> lines;
  for (const Instruction* instruction : std::span(code).first(std::min(code.size(), limit)))
    lines.push_back(instruction->text + (instruction->spill != SpillRole::none ? " // spill" : ""));
  if (code.size() > limit)
    lines.push_back(fmt::format("// and {} more", code.size() - limit));
  if (!lines.empty())
    page.block(language, lines);
}

} // namespace

void writeKernelHover(Markup& page, const KernelSite& site, std::size_t more_units) {
  const Kernel& worst = site.rows.front().kernel();
  const std::size_t instantiations = countInstantiations(site.rows);
  std::vector<std::string> title{
      site.kind == KernelSite::Kind::use
          ? page.strong(counted(static_cast<std::int64_t>(instantiations), "library kernel"))
          : page.strong(page.code(cutToWidth(worst.family, 2 * max_name_width)))};
  if (site.kind != KernelSite::Kind::use && instantiations > 1)
    title.push_back(counted(static_cast<std::int64_t>(instantiations), "instantiation"));
  if (site.kind == KernelSite::Kind::launch)
    title.emplace_back("at this launch");
  if (const std::string caveat = caveatOf(site.rows); !caveat.empty())
    title.push_back(caveat);
  page.paragraph(join(title, " · "));

  std::vector<Row> rows = site.rows;
  if (worst.registers)
    std::erase_if(rows, [](const Row& row) { return !row.kernel().registers; });
  if (rows.size() > max_rows && instantiations > 1) {
    writeSummary(page, rows);
    page.paragraph(fmt::format("The worst {} of {}:", rows_of_many, rows.size()));
    rows.resize(rows_of_many);
  } else {
    std::ranges::stable_sort(rows, [](const Row& left, const Row& right) {
      const int order = llvm::StringRef(left.kernel().name).compare_numeric(right.kernel().name);
      return order != 0 ? order < 0 : archBefore(left.kernel().arch, right.kernel().arch);
    });
  }
  KernelTable(page, site, rows).write();
  writeBounds(page, rows);
  if (site.kind == KernelSite::Kind::use && instantiations == 1 && worst.file)
    page.paragraph("Defined at " + page.code(placeText(worst.file, worst.line)) + ".");
  if (const OptionalText& note = site.rows.front().result->target().note; note && !worst.registers)
    page.paragraph("No figures: " + page.code(*note));
  else if (note && worst.provisional)
    page.paragraph(page.code(*note));
  if (more_units > 0 && site.kind == KernelSite::Kind::definition)
    page.paragraph(fmt::format(
        "This file is included by {}, not compiled here; what `culens analyze` records of them is shown too.",
        counted(static_cast<std::int64_t>(more_units), "more unit")));
}

bool writeLineHover(Markup& page, const Row& row, const Listing& listing, const SourceLine& line, bool stale) {
  const std::vector<const Instruction*> sass = instructionsAt(listing.sass, line);
  const std::vector<const Instruction*> ptx = instructionsAt(listing.ptx, line);
  if (sass.empty() && ptx.empty())
    return false;
  page.paragraph(fmt::format("This line in {} on {}{}",
                             page.code(cutToWidth(shortNameOf(*row.result), 2 * max_name_width)),
                             printable(row.kernel().arch), stale ? " · stale" : ""));
  for (const LoopSummary& loop : listing.loops)
    if (!stale && loop.file == line.file && loop.line == line.line)
      page.paragraph(page.strong("Loop") + ": " + iterationText(page, loop));
  Spread live;
  std::int64_t spills = 0;
  for (const Instruction* instruction : sass) {
    live.add(instruction->live_registers);
    spills += instruction->spill != SpillRole::none ? 1 : 0;
  }
  std::string heading =
      page.strong("SASS") + ": " +
      (listing.sass_note ? page.code(*listing.sass_note) : counted(std::ssize(sass), "instruction"));
  if (spills > 0)
    heading += ", " + page.strong(counted(spills, "spill"));
  if (live.most())
    heading += fmt::format(", up to {} live", counted(*live.most(), "register"));
  page.paragraph(heading);
  writeInstructions(page, "cuda-sass", sass, max_sass_lines);
  page.paragraph(page.strong("PTX") + ": " + counted(std::ssize(ptx), "instruction"));
  writeInstructions(page, "ptx", ptx, max_ptx_lines);
  return true;
}

} // namespace culens::lsp
