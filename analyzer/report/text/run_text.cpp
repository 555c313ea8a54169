#include "analyzer/report/text/run_text.h"

#include "analyzer/model/slice_note.h"
#include "analyzer/query/run_choice.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/report/text/prediction_text.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

constexpr std::size_t max_detail_lines = 8;

struct Message {
  const Diagnostic* diagnostic = nullptr;
  const Unit* unit = nullptr;
  std::vector<std::string> archs;
};

/// Each pass and each unit that includes a header repeats the same message. Errors come first.
std::vector<Message> distinctMessages(const Run& run) {
  std::vector<Message> messages;
  std::map<std::tuple<std::string, Figure, std::string_view>, std::size_t> positions;
  for (const Unit& unit : run.units)
    for (const Diagnostic& diagnostic : unit.facts->diagnostics) {
      const bool about_unit = !diagnostic.file && diagnostic.severity == Severity::error;
      const auto [entry, is_new] = positions.try_emplace(
          {diagnostic.file.value_or(about_unit ? unit.name.display() : ""), diagnostic.line, diagnostic.message},
          messages.size());
      Message& message = is_new ? messages.emplace_back(Message{&diagnostic, &unit}) : messages[entry->second];
      if (diagnostic.arch)
        message.archs.push_back(*diagnostic.arch);
    }
  std::ranges::stable_sort(messages, {}, [](const Message& message) { return message.diagnostic->severity; });
  return messages;
}

void writeMessages(Page& page, const Run& run, std::size_t limit) {
  const std::vector<Message> messages = distinctMessages(run);
  if (!messages.empty())
    page.heading("From the compiler");
  for (std::size_t index = 0; index < std::min(messages.size(), limit); ++index) {
    const auto& [diagnostic, unit, archs] = messages[index];
    page.line({{placeText(diagnostic->file.value_or(unit->name.display()), diagnostic->line) + ": ", Tone::strong},
               {fmt::format("{}: ", nameOf(diagnostic->severity)), toneOf(diagnostic->severity)},
               diagnostic->message,
               {fmt::format(" ({}{}{})", nameOf(diagnostic->phase), archs.empty() ? "" : ": ", archsText(archs)),
                Tone::faint}});
    std::vector<std::string_view> detail = splitLines(diagnostic->detail);
    detail.resize(diagnostic->severity == Severity::error ? std::min(detail.size(), max_detail_lines) : 0);
    for (const std::string_view line : detail)
      page.line({{std::string(line), Tone::faint}});
  }
  writeRest(page, messages.size(), limit);
}

void writeFindings(Page& page, const std::vector<Finding>& findings, std::size_t limit) {
  if (!findings.empty())
    page.heading("Findings");
  for (std::size_t index = 0; index < std::min(findings.size(), limit); ++index)
    writeFinding(page, findings[index], false);
  writeRest(page, findings.size(), limit);
}

/// What makes the figures incomplete, with the units that each note holds for.
void writeGaps(Page& page, const Run& run) {
  std::map<std::pair<Tone, std::string>, std::vector<std::string>> gaps;
  for (const Unit& unit : run.units) {
    const Outcome& outcome = unit.facts->outcome;
    const auto add = [&](Tone tone, const std::string& note) {
      gaps[{tone, note}].push_back(unit.name.display());
    };
    std::vector<std::string> failed;
    for (const Target& target : unit.facts->targets)
      if (target.status == TargetStatus::failed)
        failed.push_back(target.arch);
    if (outcome.status != Status::ok)
      add(Tone::error, (outcome.status == Status::timeout ? "Timed out" : "Failed") +
                           (failed.empty() ? "" : " on " + archsText(failed)));
    if (std::ranges::count(unit.facts->targets, slice_not_checked, &Target::note) > 0)
      add(Tone::notice, "Compiled from a slice, and not checked against the whole unit");
    std::set<std::string> unlinked;
    for (const Target& target : unit.facts->targets)
      if (target.note.value_or("").starts_with("not linked") && unlinked.insert(target.note.value_or("")).second)
        add(Tone::warning, "Provisional, as it was " + target.note.value_or(""));
    if (outcome.fallback)
      add(Tone::warning,
          "nvcc ran whole and uncached, as its plan was not understood (" + *outcome.fallback + ")");
    else if (outcome.source_note && outcome.status == Status::ok)
      add(Tone::faint, "Launches may be missing, as the source was not read in full" +
                           (outcome.source_note == source_not_read ? "" : " (" + *outcome.source_note + ")"));
  }
  const auto unfinished = run.info.shard
                              ? std::pair(Tone::notice, "This is shard " + *run.info.shard +
                                                            ", incomplete until `culens merge` adds the rest")
                              : std::pair(Tone::error, std::string("The run is incomplete. Not finished"));
  for (const UnitName& unit : run.unfinished)
    gaps[unfinished].push_back(unit.display());
  for (auto& [note, units] : gaps) {
    constexpr std::size_t most = 5;
    const std::string rest = units.size() > most ? fmt::format(" and {} more", units.size() - most) : "";
    units.resize(std::min(units.size(), most));
    page.paragraph({fmt::format("{}: {}{}", note.second, join(units, ", "), rest), note.first});
  }
}

std::string summaryOf(const Assessment& assessment) {
  const Run& run = *assessment.run;
  std::set<std::string_view> ids;
  for (const KernelResult& result : assessment.kernels)
    ids.insert(result.kernel->id);
  std::set<std::string> archs;
  std::set<std::string> toolkits;
  for (const Unit& unit : run.units) {
    for (const Target& target : unit.facts->targets)
      archs.insert(target.arch);
    toolkits.insert(unit.facts->outcome.toolkit_version.value_or("of unknown version"));
  }
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info})
    if (const auto count = std::ranges::count(assessment.findings, severity, &Finding::severity); count > 0)
      counts.push_back(counted(count, severity == Severity::info ? "note" : nameOf(severity)));
  const auto cached = std::ranges::count(run.units, true, &Unit::cached);
  std::string text =
      fmt::format("{}{} in {}{}", counted(std::ssize(ids), "kernel"), assessment.filtered ? " selected" : "",
                  counted(std::ssize(run.units), "unit"), cached > 0 ? fmt::format(" ({} cached)", cached) : "");
  if (!archs.empty())
    text += fmt::format(" for {}, by CUDA {}", archsText({archs.begin(), archs.end()}),
                        join({toolkits.begin(), toolkits.end()}, " and "));
  double assembling_ms = 0;
  for (const Unit& unit : run.units)
    if (lowercase(unit.name.file).ends_with(".ptx"))
      for (const Sample& sample : unit.samples.steps)
        assembling_ms = std::max(assembling_ms, sample.wall_ms);
  if (assembling_ms > 0)
    text += fmt::format(". The driver's JIT would take about as long as ptxas: up to {} for a PTX file",
                        formatDuration(assembling_ms));
  return text + fmt::format(". Findings: {}. This is {}{}.", counts.empty() ? "none" : join(counts, ", "),
                            assessment.preview ? "a preview, and is not recorded" : runText(run.info),
                            run.info.wall_ms ? "; it took " + durationText(run.info.wall_ms) : "");
}

/// "analysis of src/a.cu --arch sm_80".
std::string madeByText(const RunInfo& run) {
  return std::string(
      trim(fmt::format("{}{} {}", nameOf(run.kind), run.part ? " of " + *run.part : "", optionsText(run))));
}

} // namespace

std::string reportText(const Assessment& assessment, const RunTextOptions& options, Terminal terminal) {
  Page page(terminal);
  if (!assessment.kernels.empty())
    writeKernelTable(page, assessment.kernels, options.table);
  writeFindings(page, assessment.findings, options.message_limit);
  writeMessages(page, *assessment.run, options.message_limit);
  page.gap();
  writeGaps(page, *assessment.run);
  writePredictionGaps(page, assessment);
  page.paragraph(summaryOf(assessment));
  return page.text();
}

std::string runsText(const std::vector<RunSummary>& runs, Terminal terminal) {
  std::vector<Row> rows;
  for (const auto& [run, counts] : runs) {
    Span state("ok", Tone::good);
    if (!run.complete || counts.failed_units > 0)
      state = {run.complete ? fmt::format("{} failed", counts.failed_units) : "incomplete", Tone::error};
    rows.push_back({figureText(run.id), run.started_at, run.label.value_or(""), run.branch.value_or(""),
                    run.commit.value_or("").substr(0, 7) + (run.commit && run.dirty == true ? "+" : ""),
                    figureText(counts.units), figureText(counts.cached_units), figureText(counts.kernels),
                    durationText(run.wall_ms), state, madeByText(run)});
  }
  using enum Column::Kind;
  Page page(terminal);
  page.table({{"Run"},
              {"Started", word},
              {"Label", name},
              {"Branch", name, 3},
              {"Commit", word},
              {"Units"},
              {"Cached", number, 4},
              {"Results", number, 1},
              {"Time", number, 2},
              {"State", word},
              {"Made by", name, 5}},
             rows);
  return page.text();
}

std::string explanationText(const Run& run, Terminal terminal) {
  Page page(terminal);
  for (const Unit& unit : run.units) {
    page.line({{unit.name.display() + ": ", Tone::strong},
               unit.cached ? "unchanged, from the cache" : unit.reason.value_or("not compiled")});
    std::vector<std::string> ran;
    std::vector<std::string> reused;
    for (int index = 0; const Step& step : unit.facts->steps)
      if (const bool timed = std::ranges::count(unit.samples.steps, index++, &Sample::step) > 0;
          step.status != Status::skipped && step.phase != Phase::nvcc)
        (timed ? ran : reused).push_back(std::string(nameOf(step.phase)) + (step.arch ? " " + *step.arch : ""));
    if (!unit.cached && !ran.empty())
      page.paragraph("ran " + join(ran, ", "), 2);
    if (!unit.cached && !reused.empty())
      page.paragraph({"reused " + join(reused, ", "), Tone::faint}, 2);
  }
  return page.text();
}

} // namespace culens
