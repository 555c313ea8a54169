#include "cli/comparison_view.h"

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/ci/ci_formats.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"

#include <algorithm>
#include <future>

namespace culens {
namespace {

const std::vector<std::string> comparison_formats{"text", "markdown", "json", "sarif", "junit", "html"};
/// Each takes two starts of the disassembler.
constexpr std::size_t usual_code_diffs = 10;

CodeDiffs diffsOf(Engine& engine, const Comparison& comparison, CodeForm form, std::size_t most) {
  CodeDiffs diffs;
  std::int64_t left_out = 0;
  for (const KernelChange& change : comparison.changes) {
    if (change.base == nullptr || change.head == nullptr || change.code == CodeClass::identical ||
        (form == CodeForm::sass && (!change.base->kernel->registers || !change.head->kernel->registers)))
      continue;
    if (diffs.size() == most || wasInterrupted())
      ++left_out;
    else
      diffs[&change] =
          diffKernelCode(engine, *comparison.base->run, *change.base, *comparison.head->run, *change.head, form);
  }
  if (left_out > 0)
    tell(fmt::format("the code of {} is left out; raise --limit, or use --all", counted(left_out, "more change")));
  return diffs;
}

} // namespace

Comparison ComparedRuns::withChoices(Comparison comparison) const {
  comparison.base_choice = base_choice;
  comparison.head_choice = head_choice;
  comparison.head_is_file = head_choice.id == 0;
  return comparison;
}

ComparedRuns readBoth(StoreOption& store, const OptionalText& base, const std::string& head) {
  const auto read = [](StoreOption& from, const std::string& name, const RunChoice& choice) {
    return std::make_shared<const Assessment>(
        choice.id == 0 ? from.assess(name) : from.engine().assessRun(choice.id, {.earlier_costs = true}));
  };
  ComparedRuns runs;
  if (!namesReportFile(head))
    runs.head_choice = store.engine().chooseRun(head);
  if (!base || (base == head && runs.head_choice.id == 0)) {
    runs.base = runs.head = read(store, head, runs.head_choice);
    return runs;
  }
  if (!namesReportFile(*base)) {
    // A report has to be read before it is known how its run was made.
    if (runs.head_choice.id == 0)
      runs.head = read(store, head, runs.head_choice);
    const RunInfo info =
        runs.head ? runs.head->run->info : store.engine().store().loadRunInfo(runs.head_choice.id);
    runs.base_choice = base == head ? runs.head_choice : store.engine().chooseRun(*base, &info);
  }
  if (runs.base_choice.id != 0 && runs.base_choice.id == runs.head_choice.id) {
    runs.base = runs.head = read(store, head, runs.head_choice);
    return runs;
  }
  StoreOption second_connection;
  second_connection.database = store.database;
  auto before = std::async(std::launch::async, [&] { return read(second_connection, *base, runs.base_choice); });
  if (!runs.head)
    runs.head = read(store, head, runs.head_choice);
  runs.base = before.get();
  if (runs.base_choice.id != 0 || runs.base->later_launches) {
    const Project& project = store.engine().project();
    runs.base = withItsOwnLaunches(runs.base, project,
                                   runs.head_choice.id != 0 ? runs.head->run->settings
                                                            : project.settings_text.value_or(""));
  }
  // Never freed, as taking large runs apart just before the program ends only costs time.
  static auto& kept = *new std::vector<std::shared_ptr<const Assessment>>();
  kept.insert(kept.end(), {runs.base, runs.head});
  return runs;
}

void ComparisonView::declare(Options& options) {
  output.declare(options, comparison_formats);
  options.repeated(
      {"--also", "FORMAT=FILE", "Write another form too, as in markdown=comment.md"}, false,
      [this](const std::string& word) {
        const std::size_t sign = std::min(word.find('='), word.size());
        const Output other{lowercase(word.substr(0, sign)), word.substr(std::min(sign + 1, word.size()))};
        if (std::ranges::count(comparison_formats, other.format) == 0 || other.file->empty())
          throw Error("has to be FORMAT=FILE with one of {}, not '{}'", join(comparison_formats, ", "), word);
        if (isFolder(*other.file) || !isFolder(fs::absolute(*other.file).parent_path()))
          throw Error("has to name a file in a folder that exists, not '{}'", other.file->string());
        others.push_back(other);
      });
  options.custom({"--code", "sass|ptx", "Show the normalized diff of the changed kernels' code"},
                 [this](const std::string& word) {
                   code = enumNamed<CodeForm>(lowercase(word));
                   if (!code)
                     throw Error("has to be sass or ptx, not '{}'", word);
                 });
  options.integer({"--limit", "N", "Show so many rows of each list in text, and so many code diffs"}, 1, INT32_MAX,
                  limit);
  options.flag("--all", "Show all rows and code diffs, and give each instantiation a row", all);
}

void ComparisonView::print(Engine& engine, const Comparison& comparison, const Verdict& verdict) const {
  std::optional<std::size_t> most;
  if (all || limit)
    most = all ? SIZE_MAX : static_cast<std::size_t>(*limit);
  const CodeDiffs diffs = code ? diffsOf(engine, comparison, *code, most.value_or(usual_code_diffs)) : CodeDiffs();
  if (wasInterrupted())
    return;
  const auto render = [&](const Output& to) {
    if (to.format == "json")
      return comparisonJson(comparison, verdict, diffs);
    if (to.format == "sarif")
      return verdictSarif(comparison, verdict, pathsInRepository(engine.project(), comparison.head->run->info));
    if (to.format == "junit")
      return verdictJunit(comparison, verdict, pathsInRepository(engine.project(), comparison.head->run->info));
    const ReportOutline outline = comparisonOutline(comparison, verdict, diffs, !all && to.format != "html");
    if (to.format == "text")
      return outlineText(outline, most, to.terminal());
    return to.format == "html" ? outlineHtml(outline) : outlineMarkdown(outline);
  };
  for (const Output& other : others)
    other.write(render(other));
  output.write(render(output));
}

} // namespace culens
