#include "analyzer/analysis/inspection.h"
#include "analyzer/query/code_sizes.h"
#include "analyzer/report/text/sizes_text.h"
#include "analyzer/support/error.h"
#include "cli/interrupt.h"
#include "cli/run_view.h"
#include "cli/shared_options.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t size_rows_beside_figures = 5;
constexpr std::size_t size_rows_alone = 20;

struct Inspect {
  InspectRequest request;
  bool sizes = false;
  StoreOption store;
  RunView view;

  void declare(Options& options) {
    options.texts(
        {"FILE", "",
         "Cubins, fatbins, objects, archives, libraries, programs, PTX files, or folders such as Triton's cache",
         true},
        request.paths);
    declareArchs(options, "Show only these architectures", view.filter.archs);
    options.flag("--sizes", "Show where the bytes go, not the kernels' figures", sizes);
    options.flag("--keep-code", "Store the cubins and the PTX too, for `culens export`", request.keep_code);
    options.text({"--label", "NAME", "A name for the run"}, request.label);
    store.declare(options);
    view.declare(options);
  }

  ExitCode run() {
    const Output& output = view.output;
    if (sizes && output.format != "text" && output.format != "json")
      throw Error("--sizes has only text and JSON");
    request.on_note = tell;
    Assessment assessment = inspectBinaries(store.engine(), request, catchInterrupts());
    const std::shared_ptr<const Run> inspected = assessment.run;

    // An autotuner's variants are there to be compared, and their sizes are nobody's concern.
    const bool is_triton =
        std::ranges::all_of(inspected->units, [](const Unit& unit) { return !unit.facts->launches.empty(); });
    view.expand = view.expand || is_triton;
    applyFilter(assessment, view.filter);
    if (sizes && output.format == "json")
      output.write(sizesJson(inspected->info, measureCode(assessment)));
    else if (sizes)
      output.write(sizesOf(assessment, view.rowLimit(size_rows_alone)));
    else
      view.print(assessment, output.format == "text" && !is_triton
                                 ? sizesOf(assessment, size_rows_beside_figures) + "\n"
                                 : "");

    ExitCode code = ExitCode::done;
    for (const Unit& unit : inspected->units)
      if (const Diagnostic* failure = firstError(unit.facts->diagnostics)) {
        tell(fmt::format("cannot inspect {}: {}", unit.name.display(), failure->message));
        code = ExitCode::cannot_work;
      }
    return code;
  }

  [[nodiscard]] std::string sizesOf(const Assessment& assessment, std::size_t rows) const {
    return sizesText(measureCode(assessment), ShortNameIndex(assessment.kernels), view.expand, rows,
                     view.output.terminal());
  }
};

const Subcommand<Inspect> inspect_command("inspect",
                                          "Record and print the kernels in files that are already built");

} // namespace
} // namespace culens
