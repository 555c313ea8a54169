#include <algorithm>
#include <cctype>

#include "analyzer/occupancy/architectures.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/kernel_text.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"
#include "cli/progress_bar.h"

namespace culens {
namespace {

/// `TILE=16,32,64`
MacroValues parseMacro(const std::string& word) {
  const auto equals = std::min(word.find('='), word.size());
  MacroValues macro{word.substr(0, equals)};
  for (const std::string_view value : split(std::string_view(word).substr(std::min(equals + 1, word.size())), ','))
    macro.values.emplace_back(trim(value));
  const bool is_name =
      !macro.name.empty() && std::isdigit(static_cast<unsigned char>(macro.name.front())) == 0 &&
      std::ranges::all_of(macro.name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!is_name || macro.values.empty() || std::ranges::count(macro.values, "") > 0)
    throw Error("'{}' is not a macro with its values, as in TILE=16,32,64", word);
  return macro;
}

struct Tune {
  KernelChoice kernel;
  TuneRequest request;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options);
    options.integer({"--block", "N", "Threads of a block, in place of the kernel's launch"}, 1,
                    max_threads_per_block, request.block);
    options.repeated({"--registers", "LIST", "Register caps to try in place of the usual range"}, true,
                     [this](const std::string& word) {
                       request.registers.push_back(integerWithin(word, 1, max_registers_per_thread));
                     });
    options.repeated({"-D,--define", "MACRO=LIST", "Try these values of a macro in place of attributes"}, false,
                     [this](const std::string& word) {
                       MacroValues macro = parseMacro(word);
                       if (std::ranges::count(request.macros, macro.name, &MacroValues::name) > 0)
                         throw Error("{} is given twice; list its values once, with commas", macro.name);
                       request.macros.push_back(std::move(macro));
                     });
    declareJobLimits(options, request.jobs, request.timeout_seconds);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    if (!request.macros.empty() && !request.registers.empty())
      throw Error("--registers and -D cannot be combined; sweep the macro first");
    Engine& engine = store.engine();
    Assessment assessment = kernel.choose(engine.assessRun(engine.resolveRun(kernel.run)));
    const auto has_occupancy = [](const KernelResult& result) { return result.occupancy.has_value(); };
    if (std::ranges::any_of(assessment.kernels, has_occupancy))
      std::erase_if(assessment.kernels, std::not_fn(has_occupancy));
    std::vector<Tuning> tunings;
    for (const KernelResult& result : assessment.kernels) {
      ProgressBar bar(result.kernel->arch + " trial");
      tunings.push_back(engine.tune(*assessment.run, result, request, catchInterrupts(), bar.listener()));
      if (wasInterrupted())
        return ExitCode::cannot_work;
    }
    output.write(output.format == "json" ? tuningsJson(tunings) : tuningsText(tunings, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Tune> tune_command("tune",
                                    "Recompile a kernel under launch bounds, register caps or macro values");

} // namespace
} // namespace culens
