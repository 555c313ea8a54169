#include "analyzer/occupancy/architectures.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/report/interchange/tuning_csv.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/tuning_text.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"
#include "cli/progress_bar.h"

#include <algorithm>
#include <functional>

namespace culens {
namespace {

/// `X`, `X,Y` or `X,Y,Z`.
std::vector<Expression> parseExtentExpressions(const std::string& word) {
  std::vector<Expression> parts;
  for (std::string& part : splitList(word))
    parts.emplace_back(std::move(part));
  if (parts.size() > 3)
    throw Error("'{}' has more than the three dimensions X,Y,Z", word);
  return parts;
}

void keepLoadable(std::vector<KernelResult>& kernels, const Gpu& gpu) {
  std::erase_if(kernels, [&](const KernelResult& result) {
    return !canLoad(gpu, parseArch(result.kernel->arch).value_or(Arch()));
  });
  if (kernels.empty())
    throw Error("{} cannot run this kernel's code; run `culens analyze` with `--arch sm_{}` first", gpu.name,
                gpu.number);
}

struct Tune {
  KernelChoice kernel;
  TuneRequest request;
  bool figures_only = false;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options);
    options.repeated({"--registers", "LIST", "Register caps to try in place of the usual range"}, true,
                     [this](const std::string& word) {
                       request.registers.push_back(integerWithin(word, 1, max_registers_per_thread));
                     });
    options.repeated({"--set", "NAME=VALUES",
                      "Try these values of a template argument, a constant or a macro: 16,32 or 8..32+8 or "
                      "32..256*2, or tuples as in BM,BN=(64,64),(128,64)"},
                     false, [this](const std::string& word) { request.sweep.push_back(parseAxis(word)); });
    options.repeated(
        {"-D,--define", "MACRO=VALUES", "The same, by defining a macro on the compile command"}, false,
        [this](const std::string& word) { request.sweep.emplace_back(parseAxis(word)).are_macros = true; });
    options.repeated({"--where", "EXPRESSION", "Compile only the combinations for which this holds"}, false,
                     [this](const std::string& word) { request.constraints.emplace_back(word); });
    declareLaunch(options);
    options.flag("--figures-only", "Predict no bounds", figures_only);
    options.flag("--whole-unit", "Compile the whole unit for each trial, not a slice", request.whole_unit);
    declareJobLimits(options, request.jobs, request.timeout_seconds);
    store.declare(options);
    output.declare(options, {"text", "json", "csv", "markdown"});
  }

  void declareLaunch(Options& options) {
    LaunchRequest& launch = request.launch;
    options.custom({"--block", "X,Y,Z", "The block in place of the launch's; each part may be an expression"},
                   [&launch](const std::string& word) {
                     if (parseInteger(word))
                       std::ignore = integerWithin(word, 1, max_threads_per_block);
                     launch.block = parseExtentExpressions(word);
                   });
    options.custom({"--grid", "X,Y,Z", "The grid in place of the launch's, as in 'n/BN,m/BM'"},
                   [&launch](const std::string& word) { launch.grid = parseExtentExpressions(word); });
    options.custom({"--dynamic-shared", "EXPRESSION", "Bytes of dynamic shared memory in place of the launch's"},
                   [&launch](const std::string& word) { launch.dynamic_shared.emplace(word); });
    options.repeated({"--arg", "NAME=VALUE", "The value of one of the kernel's arguments"}, false,
                     [&launch](const std::string& word) {
                       const auto equals = word.find('=');
                       if (equals == std::string::npos)
                         throw Error("'{}' is not an argument with its value, as in n=4096", word);
                       launch.arguments[word.substr(0, equals)] = word.substr(equals + 1);
                     });
    options.text({"--gpu", "NAME", "The GPU that the bounds are for"}, request.gpu);
  }

  ExitCode run() {
    if (!request.sweep.empty() && !request.registers.empty())
      throw Error("--registers cannot be combined with --set or -D; sweep the values first");
    if (request.sweep.empty() && !request.constraints.empty())
      throw Error("--where chooses among the values of --set or -D, and there are none");
    request.predicts = !figures_only;
    Engine& engine = store.engine();
    Assessment assessment = engine.assessRun(engine.resolveRun(kernel.run));
    if (!kernel.narrowToTemplate(assessment))
      assessment = kernel.choose(std::move(assessment));
    const auto has_occupancy = [](const KernelResult& result) { return result.occupancy.has_value(); };
    if (std::ranges::any_of(assessment.kernels, has_occupancy))
      std::erase_if(assessment.kernels, std::not_fn(has_occupancy));
    if (request.gpu)
      keepLoadable(assessment.kernels, gpuNamed(*request.gpu));
    std::vector<Tuning> tunings;
    for (const KernelResult& result : assessment.kernels) {
      const std::size_t count = assessment.kernels.size();
      ProgressBar bar((count > 1 ? fmt::format("{} of {}, ", tunings.size() + 1, count) : "") +
                      result.kernel->arch + " trial");
      tunings.push_back(engine.tune(*assessment.run, result, request, catchInterrupts(), bar.listener()));
      if (wasInterrupted())
        return ExitCode::cannot_work;
    }
    output.write(output.format == "json"  ? tuningsJson(tunings)
                 : output.format == "csv" ? tuningsCsv(tunings)
                                          : tuningsText(tunings, output.terminal()));
    return std::ranges::any_of(tunings, &Tuning::failed) ? ExitCode::users_fault : ExitCode::done;
  }
};

const Subcommand<Tune> tune_command("tune",
                                    "Recompile a kernel with other tile sizes, launch bounds or register caps");

} // namespace
} // namespace culens
