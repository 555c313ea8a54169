#include "analyzer/analysis/upkeep.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/command_line.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

double daysIn(const std::string& age) {
  const std::map<std::string, double, std::less<>> days{{"h", 1.0 / 24}, {"", 1}, {"d", 1}, {"w", 7}};
  std::string_view rest = age;
  const Figure count = consumeInteger(rest);
  const auto unit = days.find(lowercase(trim(rest)));
  if (count < 0 || unit == days.end())
    throw Error("has to be an age such as 12h, 30d or 8w, not '{}'", age);
  return static_cast<double>(count.value_or(0)) * unit->second;
}

struct Prune {
  PruneRequest request;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    options.custom({"--max-age", "AGE", "Drop runs older than this, as in 30d"},
                   [this](const std::string& age) { request.max_age_days = daysIn(age); });
    options.size({"--max-size", "SIZE", "Drop the oldest runs until the database is no larger"},
                 request.max_bytes);
    options.flag("--dry-run", "Only say what would go", request.dry_run);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    const Pruned pruned = pruneDatabase(store.engine(), request);
    if (pruned.bytes_after > request.max_bytes.value_or(INT64_MAX))
      tell("it is still over that size: labelled runs and the newest one are never dropped");
    if (output.format == "json")
      output.write(prunedJson(pruned));
    else
      output.write(fmt::format("{} {} and {} {}: from {} to {}.\n", request.dry_run ? "Would drop" : "Dropped",
                               counted(std::ssize(pruned.dropped_runs), "run"), request.dry_run ? "keep" : "kept",
                               pruned.kept_runs, formatBytes(pruned.bytes_before),
                               formatBytes(pruned.bytes_after)));
    return ExitCode::done;
  }
};

const Subcommand<Prune> prune_command("prune", "Drop old runs, and the cache that no run uses");

} // namespace
} // namespace culens
