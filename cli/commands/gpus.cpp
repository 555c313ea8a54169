#include "analyzer/occupancy/gpus.h"
#include "analyzer/analysis/inspection.h"
#include "analyzer/findings/compatibility.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/text/compatibility_text.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

/// A program or a folder that happens to be called `main` must not hide the branch.
bool namesBinary(const std::string& word) {
  return !lowercase(word).ends_with(".json") && (contains(word, "/") || contains(word, ".")) &&
         (isFile(word) || isFolder(word));
}

struct Gpus {
  std::string subject = "latest";
  std::vector<std::string> gpus;
  OptionalText filter;
  Figure limit;
  bool all = false;
  CompatibilityTextOptions text;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    options.text({"RUN_OR_FILE", "", "A run, by default the latest; or the path of a binary, as in ./app"},
                 subject);
    options.repeated({"--gpu", "LIST", "Only these GPUs, by name or architecture, as in T4,RTX4090,sm_90"}, true,
                     [this](const std::string& name) { gpus.push_back(gpuNamed(name).name); });
    options.text({"--filter", "PATTERN", "Show only kernels of this name; * is any text"}, filter);
    options.integer({"--limit", "N", "Show so many rows in text"}, 1, INT32_MAX, limit);
    options.flag("--all", "Show all rows", all);
    options.flag("--expand", "Give each instantiation of a template a row", text.expand);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    Assessment assessment =
        namesBinary(subject)
            ? inspectBinaries(store.engine(), {.paths = {subject}, .record = false}, catchInterrupts())
            : store.assess(subject);
    // By name a kernel is kept or dropped with all of its targets, which is what the matrix needs.
    if (filter)
      assessment.kernels = findKernels(assessment.kernels, *filter);
    Settings settings = store.engine().project().settings;
    if (!gpus.empty())
      settings.gpus = gpus;
    const Compatibility matrix = assessCompatibility(assessment, settings, gpus.empty());

    if (all || limit)
      text.limit = all ? SIZE_MAX : static_cast<std::size_t>(*limit);
    output.write(output.format == "json"
                     ? compatibilityJson(assessment.run->info, matrix)
                     : compatibilityText(matrix, ShortNameIndex(assessment.kernels), text, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Gpus> gpus_command("gpus", "Show which GPUs each kernel of a run or a binary will run on");

} // namespace
} // namespace culens
