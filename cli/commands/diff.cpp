#include "analyzer/compare/compare.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/query/run_choice.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/error.h"
#include "cli/comparison_view.h"
#include "cli/interrupt.h"

namespace culens {
namespace {

struct Diff {
  OptionalText base;
  std::string head = "latest";
  OptionalText base_arch;
  OptionalText head_arch;
  OptionalText kernel;
  StoreOption store;
  ComparisonView view;

  void declare(Options& options) {
    options.text({"BASE", "",
                  "An id, a label, a git revision, `latest`, a JSON report or a baseline file; by default `auto`, "
                  "the run of the commit before"},
                 base);
    options.text({"HEAD", "", "The same; by default the latest run"}, head);
    options.text({"--kernel", "PATTERN", "Show only kernels of this name; * is any text"}, kernel);
    for (const auto& [name, arch] : {std::pair("base", &base_arch), std::pair("head", &head_arch)})
      options.custom(
          {fmt::format("--{}-arch", name), "ARCH", fmt::format("Compare only this architecture of the {}", name)},
          [arch](const std::string& word) { *arch = parseArchs({word}).front().name(); });
    store.declare(options);
    view.declare(options);
  }

  ExitCode run() {
    // Two architectures are by default those of one run.
    const bool within_run = base_arch && head_arch && base_arch != head_arch;
    const ComparedRuns runs = readBoth(store, base.value_or(within_run ? head : default_base_name), head);
    const auto [before, after] = std::pair(runs.base, runs.head);
    if (kernel && findKernels(before->kernels, *kernel).empty() && findKernels(after->kernels, *kernel).empty())
      throw Error("neither run has a kernel '{}'; `culens report --all --expand` lists them", *kernel);
    Engine& engine = store.engine();
    catchInterrupts();
    const OptionalText either = base_arch ? base_arch : head_arch;
    Comparison comparison =
        runs.withChoices(either ? compareArchs(engine, before, *either, after, head_arch.value_or(*either))
                                : compareRuns(engine, before, after));
    if (kernel)
      narrowToKernel(comparison, *kernel);
    view.print(engine, comparison, judgeByPolicy(engine, comparison));
    return ExitCode::done;
  }
};

const Subcommand<Diff> diff_command("diff", "Compare two runs, or two architectures");

} // namespace
} // namespace culens
