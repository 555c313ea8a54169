#include "cli/shared_options.h"

#include "analyzer/report/json/json_report.h"
#include "analyzer/support/text.h"
#include "cli/output.h"

#include <fmt/format.h>

namespace culens {
namespace {

constexpr std::int64_t max_report_bytes = std::int64_t{1} << 30;

} // namespace

bool namesReportFile(const std::string& run) {
  // A program that happens to be called `main` must not hide the branch.
  return lowercase(run).ends_with(".json") || (contains(run, "/") && isFile(run));
}

void StoreOption::declare(Options& options) {
  options.text({"--db", "PATH", "The database; by default .culens/culens.db in the project's root"}, database);
}

Engine& StoreOption::engine() { return engine_ ? *engine_ : engine_.emplace(fs::current_path(), database); }

Assessment StoreOption::assess(const std::string& run) {
  if (namesReportFile(run))
    return readReportJson(readFile(run, max_report_bytes), run);
  const RunChoice choice = engine().chooseRun(run);
  if (choice.had_rivals)
    tell(fmt::format("this is run {}, because {}", choice.id, choice.reason));
  return engine().assessRun(choice.id);
}

Assessment StoreOption::assessWithCosts(const std::string& run) {
  return namesReportFile(run) ? assess(run)
                              : engine().assessRun(engine().resolveRun(run), {.earlier_costs = true});
}

void declareUnitQuery(Options& options, UnitQuery& query) {
  options.texts({"FILE", "", "CUDA files or folders. With a compile database, they narrow it"}, query.paths);
  options.text({"-p,--compile-commands", "PATH", "A compile_commands.json, or the build folder that has one"},
               query.compile_commands);
  options.text({"--compiler", "PATH", "The compiler to use in place of each command's own"}, query.compiler);
  options.afterDashes("flags for the compiler, added to each command", query.flags);
}

void declareJobLimits(Options& options, Figure& jobs, std::optional<double>& timeout_seconds) {
  options.integer({"-j,--jobs", "N", "Steps to run at once; by default one for each core"}, 1, max_jobs, jobs);
  options.seconds({"--timeout", "SECONDS", "Stop any step that takes longer"}, timeout_seconds);
}

void declareArchs(Options& options, const std::string& help, std::vector<std::string>& archs) {
  options.repeated({"--arch", "LIST", help}, true, [&archs](const std::string& word) {
    for (const Arch& arch : parseArchs({word}))
      archs.push_back(arch.name());
  });
}

} // namespace culens
