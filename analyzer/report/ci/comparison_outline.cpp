#include "analyzer/report/ci/comparison_outline.h"

#include "analyzer/compare/change_class.h"
#include "analyzer/findings/rules.h"
#include "analyzer/report/ci/change_table.h"
#include "analyzer/report/ci/prediction_tables.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

constexpr std::size_t open_items = 5;
constexpr std::size_t open_rows = 15;
constexpr std::size_t open_loops = 3;
constexpr std::size_t names_listed = 6;
constexpr std::size_t context_lines = 3;
/// Symbol names differ by some bytes from one checkout to the next.
constexpr std::int64_t least_size_change = 1024;

Phrase code(std::string text, Tone tone = Tone::plain) { return {std::move(text), tone, true}; }

void appendNames(Sentence& sentence, const std::vector<std::string>& names) {
  for (std::size_t index = 0; index < std::min(names.size(), names_listed); ++index)
    sentence.insert(sentence.end(), {{index > 0 ? ", " : ""}, code(names[index])});
  if (names.size() > names_listed)
    sentence.push_back({fmt::format(" and {} more", names.size() - names_listed)});
}

std::string sideText(const RunInfo& run, const OptionalText& arch) {
  return (arch ? *arch + " of " : "") + (run.id == 0 ? run.label.value_or("the baseline") : runText(run));
}

Sentence causeSentence(const Comparison& comparison) {
  const Cause& cause = comparison.cause;
  Sentence sentence;
  std::vector<std::string> same;
  const auto start = [&](const std::string& text) {
    sentence.push_back({(sentence.empty() ? "What changed: " : "; ") + text});
  };
  for (const auto& [name, list] : {std::pair("source", &cause.sources), std::pair("flags", &cause.flags)}) {
    if (*list && (*list)->empty()) {
      same.emplace_back(name);
    } else if (*list) {
      start(name + std::string(" ("));
      appendNames(sentence, **list);
      sentence.push_back({")"});
    }
  }
  if (cause.toolkit)
    start("toolkit (" + *cause.toolkit + ")");
  else if (cause.flags)
    same.emplace_back("toolkit");
  if (cause.host_compiler)
    start("host compiler (" + *cause.host_compiler + ")");
  if (!sentence.empty())
    sentence.push_back({same.empty() ? "." : ". "});
  if (!same.empty())
    sentence.push_back({"Unchanged: " + join(same, ", ") + "."});
  return sentence;
}

/// A remedy is culens's own text, in which backquotes mark a command.
Sentence adviceOf(const std::string& remedy) {
  Sentence advice;
  for (bool is_command = false; const std::string_view part : split(remedy, '`'))
    advice.push_back({std::string(part), Tone::faint, std::exchange(is_command, !is_command)});
  return advice;
}

OutlineItem itemOf(const Breach& breach) {
  OutlineItem item;
  if (breach.file)
    item.lead = {code(placeText(breach.file, breach.line), Tone::strong), {": "}};
  item.lead.push_back({breach.check, breach.waiver ? Tone::plain : toneOf(breach.severity)});
  if (const std::string extent = extentText(breach); !extent.empty())
    item.lead.push_back({" (" + extent + ")", Tone::faint});
  item.details.push_back({{breach.message}});
  for (std::size_t index = 0; index < std::min(breach.related.size(), open_items); ++index)
    item.details.push_back({code(placeText(breach.related[index].file, breach.related[index].line)),
                            {": " + breach.related[index].message}});
  if (breach.waiver)
    item.details.push_back({{"Waived: " + *breach.waiver, Tone::faint}});
  else if (!breach.remedy.empty())
    item.details.push_back(adviceOf(breach.remedy));
  return item;
}

std::string growthText(double base, double head) {
  return base > 0 ? fmt::format("{:+.1f}%", 100 * (head - base) / base) : "new";
}

std::string sizeText(const SizeChange& size) {
  return fmt::format("{} → {} ({})", formatBytes(size.base_bytes), formatBytes(size.head_bytes),
                     growthText(static_cast<double>(size.base_bytes), static_cast<double>(size.head_bytes)));
}

bool isNotable(const SizeChange& size) { return std::abs(size.head_bytes - size.base_bytes) >= least_size_change; }

std::vector<std::string> hunksOf(const CodeDiff& diff) {
  std::vector<bool> shown(diff.lines.size());
  for (std::size_t index = 0; index < shown.size(); ++index)
    if (diff.lines[index].edit != Edit::same)
      for (std::size_t near = index - std::min(index, context_lines);
           near < std::min(index + context_lines + 1, shown.size()); ++near)
        shown[near] = true;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < shown.size(); ++index) {
    if (!shown[index])
      continue;
    if (index == 0 || !shown[index - 1]) {
      const auto first = std::find_if(diff.lines.begin() + static_cast<std::ptrdiff_t>(index), diff.lines.end(),
                                      [](const DiffLine& line) { return line.edit != Edit::same; });
      lines.push_back(fmt::format("@@ instruction {} @@ {}", index + 1, placeText(first->file, first->line)));
    }
    const DiffLine& line = diff.lines[index];
    lines.push_back(fmt::format("{} {}", " -+"[static_cast<std::size_t>(line.edit)], line.text));
  }
  if (lines.empty())
    lines.emplace_back("  No instruction differs, but for registers and offsets.");
  return lines;
}

class OutlineWriter {
public:
  OutlineWriter(const Comparison& comparison, const Verdict& verdict)
      : comparison_(comparison), verdict_(verdict) {}

  ReportOutline write(const CodeDiffs& diffs, bool merge) {
    writeSummary();
    writeBreaches("Failures", open_items * 2, [](const Breach& breach) { return breach.fails(); });
    writeBreaches("Warnings", open_items,
                  [](const Breach& breach) { return breach.severity == Severity::warning && !breach.waiver; });
    writeOmissions();
    writeChanges(merge);
    writeFindings();
    writeSizes();
    writeCosts();
    writeBreaches("Waived", 0, [](const Breach& breach) { return breach.waiver.has_value(); });
    writeBreaches("Notes on the policy", open_items,
                  [](const Breach& breach) { return breach.severity == Severity::info && !breach.waiver; });
    for (const auto& [change, diff] : diffs)
      outline_.sections.push_back({.title = {{diff.form == CodeForm::sass ? "SASS of " : "PTX of "},
                                             code(shortNameOf(*change->head)),
                                             {fmt::format(" for {}: {} (+{} -{})", change->head->kernel->arch,
                                                          codeClassText(diff.code), diff.added, diff.removed)}},
                                   .diff = hunksOf(diff)});
    std::erase_if(outline_.sections, [](const OutlineSection& section) { return section.size() == 0; });
    return std::move(outline_);
  }

private:
  OutlineSection& section(std::string title, std::size_t open) {
    return outline_.sections.emplace_back(OutlineSection{{{std::move(title)}}, open});
  }

  void writeSummary() {
    std::vector<std::string> failed;
    for (const Breach& breach : verdict_.breaches)
      if (breach.fails() && std::ranges::count(failed, breach.check) == 0)
        failed.push_back(breach.check);
    const auto warnings = std::ranges::count_if(verdict_.breaches, [](const Breach& breach) {
      return breach.severity == Severity::warning && !breach.waiver;
    });
    outline_.passes = failed.empty();
    outline_.verdict = !failed.empty() ? "Failed on " + join(failed, ", ")
                       : warnings > 0  ? "Passed, with " + counted(warnings, "warning")
                       : comparison_.changes.empty() && verdict_.has_baseline ? "Passed, no changes to any kernel"
                                                                              : "Passed";
    std::set<std::string_view> not_run;
    for (const Omission& omission : verdict_.omissions)
      if (!omission.asked_for)
        not_run.insert(omission.checks.begin(), omission.checks.end());
    if (failed.empty() && !not_run.empty())
      outline_.verdict += fmt::format("; {} not run in full", counted(std::ssize(not_run), "check"));
    const std::string head = sideText(comparison_.head->run->info, comparison_.head_arch);
    if (!verdict_.has_baseline) {
      outline_.summary.push_back({{fmt::format("Checked {} of {}, with no baseline.",
                                               counted(comparison_.unchanged, "kernel result"), head)}});
      return;
    }
    outline_.summary = headlinesOf(comparison_.changes);
    outline_.summary.push_back({{fmt::format("Kernel results: {}.", countChanges(comparison_).text())}});
    for (Tone tone = Tone::plain; std::string& sentence : whichRuns(comparison_))
      outline_.summary.push_back({{std::move(sentence), std::exchange(tone, Tone::faint)}});
    if (Sentence cause = causeSentence(comparison_); !cause.empty() && !comparison_.base_arch)
      outline_.summary.push_back(std::move(cause));
    for (const bool lost : {true, false}) {
      std::vector<std::string> archs;
      for (const TargetChange& target : comparison_.targets)
        if (target.lost == lost)
          archs.push_back(fmt::format("{} ({})", target.arch, counted(std::ssize(target.units), "unit")));
      if (!archs.empty())
        outline_.summary.push_back(
            {{fmt::format("Targets {}: {}.", lost ? "lost" : "gained", join(archs, ", "))}});
    }
  }

  void writeBreaches(std::string title, std::size_t open, bool (*belongs)(const Breach&)) {
    OutlineSection& list = section(std::move(title), open);
    std::set<std::string_view> advised;
    for (const Breach& breach : verdict_.breaches)
      if (belongs(breach)) {
        list.items.push_back(itemOf(breach));
        // Advice is worth reading once.
        if (!advised.insert(breach.check == nameOf(Check::access_worse) ? breach.remedy : breach.check).second &&
            breach.finding == nullptr && !breach.waiver && !breach.remedy.empty())
          list.items.back().details.pop_back();
      }
  }

  void writeOmissions() {
    OutlineSection& list = section("Not run", open_items);
    for (const Omission& omission : verdict_.omissions) {
      const std::string checks = join(omission.checks, ", ");
      if (omission.asked_for) {
        outline_.summary.push_back(
            {{fmt::format("Not run, because {}: {}.", omission.text(), checks), Tone::faint}});
        continue;
      }
      OutlineItem& item =
          list.items.emplace_back(OutlineItem{{{checks, Tone::warning}}, {{{"because " + omission.text()}}}});
      if (!omission.remedy.empty())
        item.details.push_back(adviceOf(omission.remedy));
    }
  }

  void writeChanges(bool merge) {
    std::vector<const KernelChange*> weighty;
    std::vector<const KernelChange*> slight;
    for (const KernelChange& change : comparison_.changes)
      (matters(change) ? weighty : slight).push_back(&change);
    fillChangeTable(section("Changes that matter", open_rows), weighty, merge);
    fillChangeTable(section("Smaller changes", weighty.empty() ? open_rows : open_items), slight, merge);
    fillAccessTable(section("Accesses that got worse", open_rows), comparison_.changes, true, merge);
    fillAccessTable(section("Accesses that got better", open_items), comparison_.changes, false, merge);
    fillHotLoops(section("Hot loops that changed", open_loops), comparison_.changes, merge);
  }

  void writeFindings() {
    std::set<const Finding*> told;
    std::set<const KernelResult*> spilling;
    std::set<std::pair<OptionalText, Figure>> dearer_lines;
    for (const Breach& breach : verdict_.breaches) {
      told.insert(breach.finding);
      if (breach.check == nameOf(Check::access_worse))
        dearer_lines.emplace(breach.file, breach.line);
      if (breach.check == nameOf(Check::spills_grew))
        for (const Subject& subject : breach.subjects)
          spilling.insert(subject.result);
    }
    OutlineSection& added = section("New findings", 0);
    for (const FindingChange& change : comparison_.new_findings) {
      const bool repeats = change.finding->rule == nameOf(Rule::register_spill) &&
                           std::ranges::all_of(change.kernels, [&](const KernelResult* result) {
                             return spilling.contains(result);
                           });
      const auto rule = enumNamed<Rule>(change.finding->rule);
      const bool repeats_access = (rule == Rule::bank_conflict || rule == Rule::uncoalesced_access) &&
                                  dearer_lines.contains({change.finding->file, change.finding->line});
      if (told.contains(change.finding) || repeats || repeats_access)
        continue;
      added.items.push_back(itemOf(breachOf(change)));
      added.open += change.finding->severity != Severity::info && added.open < open_items ? 1 : 0;
    }
    OutlineSection& resolved = section("Resolved findings", 0);
    for (const FindingChange& change : comparison_.resolved_findings) {
      OutlineItem& item = resolved.items.emplace_back(itemOf(breachOf(change)));
      item.details.resize(1);
    }
  }

  void writeSizes() {
    if (isNotable(comparison_.size))
      outline_.summary.push_back({{"Device code: " + sizeText(comparison_.size) + "."}});
    const bool grew = std::ranges::count(verdict_.breaches, nameOf(Check::code_grew), &Breach::check) > 0;
    OutlineSection& sizes = section("Code size by architecture and unit", grew ? open_rows : 0);
    sizes.columns = {{"Of", Column::Kind::path}, {"Device code"}};
    for (const std::vector<SizeChange>* list : {&comparison_.size_by_arch, &comparison_.size_by_unit})
      for (const SizeChange& size : *list)
        if (isNotable(size) && !comparison_.base_arch)
          sizes.rows.push_back({{code(size.name)}, {{sizeText(size)}}});
  }

  void writeCosts() {
    OutlineSection& costs = section("Compile cost beyond the noise", open_items);
    costs.columns = {{"Unit", Column::Kind::path},
                     {"Processor time"},
                     {"Noise"},
                     {"Peak memory"},
                     {"Slowest in ptxas", Column::Kind::name, 1}};
    double before = 0;
    double after = 0;
    std::int64_t timed = 0;
    for (const CostChange& cost : comparison_.costs) {
      if (cost.base_ms) {
        before += *cost.base_ms;
        after += cost.head_ms;
        ++timed;
      }
      if (!cost.time_stands_out && !cost.memory_stands_out)
        continue;
      const auto tone = [](bool stands_out, bool grew) {
        return !stands_out ? Tone::plain : grew ? Tone::warning : Tone::good;
      };
      costs.rows.push_back({{code(cost.unit->name.display())},
                            {{fromTo(durationText(cost.base_ms), durationText(cost.head_ms)),
                              tone(cost.time_stands_out, cost.head_ms > cost.base_ms)}},
                            {{cost.noise ? "±" + percentText(*cost.noise) : "no history"}},
                            {{fromTo(bytesText(cost.base_peak_bytes), bytesText(cost.head_peak_bytes)),
                              tone(cost.memory_stands_out, cost.head_peak_bytes > cost.base_peak_bytes)}},
                            cost.slowest != nullptr ? Sentence{code(shortNameOf(*cost.slowest)),
                                                               {": " + durationText(cost.slowest->ptxas_ms)}}
                                                    : Sentence()});
    }
    const bool stands_out = std::ranges::any_of(comparison_.costs, &CostChange::time_stands_out);
    if (timed > 0)
      outline_.summary.push_back(
          {{fmt::format("Compile time of the {} timed on both sides: {} → {}{}{}.", counted(timed, "unit"),
                        formatDuration(before), formatDuration(after), stands_out ? "" : ", within the noise",
                        comparison_.base->run->info.processor != comparison_.head->run->info.processor
                            ? ", on another processor"
                            : ""),
            Tone::faint}});
  }

  const Comparison& comparison_;
  const Verdict& verdict_;
  ReportOutline outline_;
};

} // namespace

std::vector<std::string> whichRuns(const Comparison& comparison) {
  std::vector<std::string> sentences{fmt::format("From {}; to {}.",
                                                 sideText(comparison.base->run->info, comparison.base_arch),
                                                 sideText(comparison.head->run->info, comparison.head_arch))};
  for (const auto& [side, choice] :
       {std::pair("base", &comparison.base_choice), std::pair("head", &comparison.head_choice)})
    if (choice->id != 0 && (choice == &comparison.base_choice || choice->had_rivals))
      sentences.push_back(fmt::format("Run {} is the {} because {}.", choice->id, side, choice->reason));
  return sentences;
}

std::string extentText(const Breach& breach) {
  const std::vector<std::string> archs = breach.archs();
  const auto kernels = std::ssize(breach.kernelIds());
  std::vector<std::string> parts;
  if (!archs.empty())
    parts.push_back(join(archs, ", "));
  if (kernels > 1)
    parts.push_back(counted(kernels, "kernel"));
  else if (kernels == 0 && breach.check == nameOf(Check::architecture_lost) && breach.subjects.size() > 1)
    parts.push_back(counted(std::ssize(breach.subjects), "unit"));
  if (kernels > 0 && archs.size() > 1 && breach.check != nameOf(Check::kernel_unmeasured))
    parts.push_back("shown for " + (breach.finding != nullptr ? breach.finding->arch.value_or("")
                                                              : breach.subjects.front().result->kernel->arch));
  return join(parts, "; ");
}

ReportOutline comparisonOutline(const Comparison& comparison, const Verdict& verdict, const CodeDiffs& diffs,
                                bool merge) {
  return OutlineWriter(comparison, verdict).write(diffs, merge);
}

} // namespace culens
