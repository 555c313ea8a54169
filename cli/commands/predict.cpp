#include "analyzer/analysis/inspection.h"
#include "analyzer/analysis/inspection_inputs.h"
#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/interchange/code_csv.h"
#include "analyzer/report/json/prediction_json.h"
#include "analyzer/report/text/prediction_text.h"
#include "analyzer/stored/predicting.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/conflict_fixes.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr Extent largest_block{max_threads_per_block, max_threads_per_block, 64};
constexpr Extent largest_grid{INT32_MAX, UINT16_MAX, UINT16_MAX};

/// From `32`, `32,8` or `32x8x1`.
Extent extentWithin(const std::string& word, const Extent& largest) {
  const std::string list = replaceAll(replaceAll(lowercase(word), "x", ","), "×", ",");
  const std::vector<std::string_view> parts = split(list, ',');
  Extent extent{1, 1, 1};
  if (parts.empty() || parts.size() > extent.size())
    throw Error("takes one to three numbers, as in 32,8, not '{}'", word);
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    extent.at(axis) = integerWithin(std::string(trim(parts[axis])), 1, largest.at(axis));
  return extent;
}

/// What the flags say of the launch. It beats the source and the settings.
struct LaunchFlags {
  std::optional<Extent> block;
  std::optional<Extent> grid;
  Figure dynamic_shared;
  std::vector<std::pair<std::string, std::string>> arguments;

  void declare(Options& options) {
    options.custom({"--block", "X,Y,Z", "The threads of a block"}, [this](const std::string& word) {
      block = extentWithin(word, largest_block);
      if (threads() > max_threads_per_block)
        throw Error("has {} threads, and a block can have {}", threads(), max_threads_per_block);
    });
    options.custom({"--grid", "X,Y,Z", "The blocks of the grid"},
                   [this](const std::string& word) { grid = extentWithin(word, largest_grid); });
    options.size({"--dynamic-shared", "SIZE", "Shared memory that the launch asks for"}, dynamic_shared);
    options.repeated({"--arg", "NAME=VALUE", "The value of a parameter, or of a member such as params.stride"},
                     false, [this](const std::string& word) {
                       const std::size_t sign = word.find('=');
                       if (sign == std::string::npos)
                         throw Error("takes NAME=VALUE, not '{}'", word);
                       arguments.emplace_back(trim(word.substr(0, sign)), word.substr(sign + 1));
                     });
  }

  [[nodiscard]] std::int64_t threads() const { return (*block)[0] * (*block)[1] * (*block)[2]; }

  [[nodiscard]] OptionalText whyRefusedBy(const Kernel& kernel) const {
    if (block && kernel.required_threads && threads() != kernel.required_threads)
      return fmt::format("it requires blocks of {} threads", *kernel.required_threads);
    if (block && kernel.max_threads && threads() > kernel.max_threads)
      return fmt::format("its launch bounds allow only {} threads in a block", *kernel.max_threads);
    return std::nullopt;
  }

  /// An argument goes to the kernels that have a parameter of its name. Throws if none has.
  void applyTo(std::vector<WantedPrediction>& wanted) const {
    for (auto& [result, inputs] : wanted) {
      if (block)
        inputs.replaceBlock(*block);
      inputs.grid = grid ? grid : inputs.grid;
      inputs.dynamic_shared = dynamic_shared ? dynamic_shared : inputs.dynamic_shared;
    }
    for (const auto& [name, value] : arguments) {
      OptionalText problem;
      bool taken = false;
      for (auto& [result, inputs] : wanted) {
        const bool has_it = std::ranges::count(inputs.arguments, name, &KernelArgument::name) > 0;
        if (const OptionalText refusal = setArgument(inputs, name, value); refusal && (has_it || !problem))
          problem = fmt::format("--arg {}: in {}, {}", name, shortNameOf(*result), *refusal);
        else if (!refusal)
          taken = true;
      }
      if (problem && !taken)
        throw Error("{}", *problem);
    }
  }
};

/// Keeps the machine code that the GPU would load.
void narrowToGpu(std::vector<KernelResult>& kernels, const Gpu& gpu) {
  std::map<std::string_view, std::vector<Arch>> images;
  std::set<std::string> archs;
  for (const KernelResult& result : kernels)
    if (const auto arch = parseArch(result.kernel->arch); arch && !arch->is_virtual) {
      images[result.kernel->id].push_back(*arch);
      archs.insert(arch->name());
    }
  std::erase_if(kernels, [&](const KernelResult& result) {
    const Arch* image = imageFor(gpu, images[result.kernel->id]);
    return image == nullptr || image->name() != result.kernel->arch;
  });
  if (kernels.empty())
    throw Error("{} cannot run the machine code of this run{}; analyze with --arch sm_{}", gpu.name,
                archs.empty() ? "" : ", which is for " + join({archs.begin(), archs.end()}, ", "), gpu.number);
}

struct Predict {
  KernelChoice kernel;
  std::optional<fs::path> binary;
  LaunchFlags launch;
  std::optional<Gpu> gpu;
  std::string board; ///< As it was typed, since an H100 PCIe is smaller than other H100s.
  bool all = false;
  bool unfold = false;
  bool fixes = false;
  bool no_fixes = false;
  Figure jobs;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options,
                   {"KERNEL", "", "A name, part of one, a pattern with *, an id or a file; by default all"});
    options.text({"--binary", "FILE", "Take the kernels from a cubin, library, program or PTX file, not a run"},
                 binary);
    launch.declare(options);
    options.custom({"--gpu", "NAME", "The GPU to state the bound for, as in H100"},
                   [this](const std::string& word) { gpu = gpuNamed(board = word); });
    options.flag("--all", "Print every kernel in full", all);
    options.flag("--unfold", "Place inlined accesses at their own lines, in libraries too", unfold);
    options.flag("--fixes", "Compile paddings against bank conflicts for all kernels, not only for a single one",
                 fixes);
    options.flag("--no-fixes", "Compile no paddings", no_fixes);
    options.integer({"-j,--jobs", "N", "Cubins to work on at once; by default one for each core"}, 1, max_jobs,
                    jobs);
    store.declare(options);
    output.declare(options, {"text", "json", "csv", "markdown"});
  }

  ExitCode run() {
    Cancellation& cancellation = catchInterrupts();
    takeFileFromQuery();
    // A binary is read into a database of its own, so that the project's latest run stays the same.
    std::optional<TemporaryFolder> scratch;
    if (binary)
      store.database = scratch.emplace().path() / "culens.db";
    else if (namesReportFile(kernel.run))
      throw Error("a JSON report holds no code; name a run in the database");
    Assessment assessment =
        binary ? inspectBinaries(store.engine(), {.paths = {*binary}, .on_note = tell}, cancellation)
               : store.assess(kernel.run);
    choose(assessment);
    const KernelPredictions made = predict(assessment, cancellation);
    if (cancellation.requested())
      throw Error("interrupted");
    if (std::ranges::none_of(made, [](const auto& one) { return one->prediction.has_value(); }))
      throw Error("cannot predict {} on {}: {}", shortNameOf(assessment.kernels.front()),
                  assessment.kernels.front().kernel->arch, made.front()->failure.value_or(""));
    tellOfAnotherGpu(assessment);
    return print(assessment, made, tryPaddings(assessment, made, cancellation));
  }

  void tellOfAnotherGpu(const Assessment& assessment) const {
    const auto bounded = std::ranges::find_if(assessment.kernels, [](const auto& one) { return bool(one.bound); });
    if (gpu && !parseArch(board) && gpuNamed(bounded->bound->gpu) != *gpu)
      tell(fmt::format("the size and clock of {} are not known, so the bound is for {}", gpu->name,
                       bounded->bound->gpu));
  }

  /// It takes a few compiles for each conflict, so by default it is done only for the text about one kernel.
  ConflictFixes tryPaddings(const Assessment& assessment, const KernelPredictions& made,
                            Cancellation& cancellation) {
    const bool is_one = std::ranges::all_of(assessment.kernels, [&](const KernelResult& result) {
      return result.kernel->id == assessment.kernels.front().kernel->id;
    });
    const bool by_default = is_one && output.format != "json" && output.format != "csv";
    ConflictFixes found;
    for (std::size_t index = 0; !no_fixes && (fixes || by_default) && index < made.size(); ++index) {
      const KernelResult& result = assessment.kernels[index];
      // An inspected file has no source, and Triton's kernels declare no arrays.
      if (result.prediction == nullptr || result.unit->facts->sources.empty() || isPythonKernel(*result.kernel) ||
          !hasCostlyConflict(*result.prediction))
        continue;
      try {
        found.merge(store.engine().fixConflicts(*assessment.run, result, made[index]->inputs, cancellation));
      } catch (const Error& failure) {
        if (cancellation.requested())
          throw Error("interrupted");
        tell(fmt::format("no padding was tried in {}: {}", shortNameOf(result), failure.what()));
      }
    }
    return found;
  }

  /// No kernel has a dot or a slash in its name.
  void takeFileFromQuery() {
    if (kernel.query.find_first_of("./") == std::string::npos || !fs::exists(kernel.query))
      return;
    const std::string file = std::exchange(kernel.query, "");
    if (canInspect(file))
      binary = file;
    else
      kernel.filter.file = nameUnder(store.engine().project().root, resolvePath(file, fs::current_path()));
  }

  void choose(Assessment& assessment) const {
    applyFilter(assessment, kernel.filter);
    if (!kernel.query.empty())
      assessment.kernels = findKernels(assessment.kernels, kernel.query);
    if (assessment.kernels.empty())
      throw Error("{} has no kernel{}{}; `{}` lists them",
                  binary ? binary->string() : fmt::format("run {}", assessment.run->info.id),
                  kernel.query.empty() ? "" : " '" + kernel.query + "'",
                  assessment.filtered ? " for that architecture and file" : "",
                  binary ? "culens inspect FILE" : "culens report --all --expand");
    if (gpu)
      narrowToGpu(assessment.kernels, *gpu);
  }

  /// Gives the kernels their predictions for the launch that the flags describe.
  KernelPredictions predict(Assessment& assessment, Cancellation& cancellation) {
    Engine& engine = store.engine();
    const Run& run = *assessment.run;
    const Settings settings = engine.settingsFor(run);
    KernelPredictions made;
    std::vector<WantedPrediction> wanted;
    for (const KernelResult& result : assessment.kernels) {
      OptionalText reason = whyUnpredictable(result);
      reason = reason ? reason : launch.whyRefusedBy(*result.kernel);
      made.push_back(reason ? std::make_shared<KernelPrediction>(KernelPrediction{.failure = reason}) : nullptr);
      if (!reason)
        wanted.push_back({&result, launchInputsOf(result, settings)});
    }
    if (!launch.arguments.empty())
      addNumberedArguments(engine.store(), run, wanted);
    launch.applyTo(wanted);

    const KernelPredictions outcomes = predictStored(engine.store(), run, wanted,
                                                     {.capacity = capacityFor(jobs ? jobs : settings.jobs, {}),
                                                      .fill_cache = true,
                                                      .limits = {.cancellation = &cancellation},
                                                      .unfold = unfold});
    auto outcome = outcomes.begin();
    for (std::size_t index = 0; KernelResult& result : assessment.kernels) {
      std::shared_ptr<const KernelPrediction>& own = made[index++];
      own = own ? own : *outcome++;
      result.prediction = nullptr;
      result.bound.reset();
      if (own->prediction)
        attachPrediction(result, *own, board);
    }
    return made;
  }

  ExitCode print(const Assessment& assessment, const KernelPredictions& made, const ConflictFixes& found) {
    std::map<std::pair<const Unit*, std::string>, std::string> files;
    const LineTextOf line_text = [&](const KernelResult& result, const Access& access) {
      const auto [file, is_new] = files.try_emplace({result.unit, access.file.value_or("")});
      if (is_new)
        file->second = sourceText(store.engine().store(), *result.unit, access.file.value_or("")).value_or("");
      const std::vector<std::string_view> lines = splitLines(withoutByteOrderMark(file->second));
      const auto number = static_cast<std::size_t>(access.line.value_or(0));
      return number > 0 && number <= lines.size() ? std::string(trim(lines[number - 1])) : "";
    };
    output.write(output.format == "json" ? predictionsJson(assessment, made, found)
                 : output.format == "csv"
                     ? accessesCsv(assessment.kernels)
                     : predictionsText(assessment, made, found, line_text, all, output.terminal()));
    // Only what was tried has a version. That a tool failed is no property of the kernel.
    const auto failed =
        std::ranges::find_if(made, [](const auto& one) { return one->failure && one->version > 0; });
    if (failed == made.end())
      return ExitCode::done;
    tell("some kernels were not predicted: " + (*failed)->failure.value_or(""));
    return ExitCode::cannot_work;
  }
};

const Subcommand<Predict> predict_command("predict",
                                          "Predict bank conflicts, coalescing and the least time of kernels");

} // namespace
} // namespace culens
