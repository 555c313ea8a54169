#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/nvcc_translation.h"

#include <algorithm>

namespace culens {
namespace {

bool isTarget(std::string_view word) {
  return word.starts_with("--offload-arch=") || word.starts_with("--cuda-gpu-arch=");
}

/// Another source, or what a command that also links gives to the linker.
bool isOtherInput(const fs::path& word) {
  return hasCudaExtension(word) || hasCxxExtension(word) || word.extension() == ".c" || word.extension() == ".o" ||
         word.extension() == ".a" || word.extension() == ".so";
}

/// Chooses or links the product, or writes beside it.
bool isAboutOutput(std::string_view word) {
  return word == "-c" || word == "-S" || word == "-emit-llvm" || word == "-MD" || word == "-MMD" ||
         word == "-MP" || word.ends_with("-device-only") || word.starts_with("-save-temps") ||
         word.starts_with("-ftime-trace") || word.starts_with("-l") || word.starts_with("-Wl,") ||
         (word.starts_with("-L") && word.size() > 2) || word.starts_with("-Wp,-M");
}

bool has(const PlannedStep& step, std::string_view word) { return std::ranges::count(step.arguments, word) > 0; }

/// Absent for the host's back end and assembler, whose work the step before them takes over.
std::optional<PlannedStep> stepOf(std::vector<std::string> arguments) {
  PlannedStep step{.arguments = std::move(arguments)};
  const std::string tool = fs::path(step.arguments.front()).filename();
  const bool on_device = argumentValue(step.arguments, "-triple").value_or("").starts_with("nvptx");
  if (on_device)
    step.arch = argumentValue(step.arguments, "-target-cpu");
  if (tool == "ptxas") {
    step.phase = Phase::ptxas;
    step.arch = argumentValue(step.arguments, "--gpu-name");
  } else if (tool == "fatbinary" || contains(tool, "offload-")) {
    step.phase = Phase::fatbinary;
  } else if (has(step, "-E")) {
    step.phase = Phase::preprocess;
  } else if (on_device) {
    step.phase = has(step, "-S") ? Phase::llvm : Phase::clang;
  } else if (has(step, "-emit-llvm-bc") && has(step, "cuda-cpp-output")) {
    // One step, as it is without -save-temps, so that the host's bitcode and assembly need not be stored.
    step.phase = Phase::host_compile;
    std::ranges::replace(step.arguments, std::string("-emit-llvm-bc"), std::string("-emit-obj"));
    std::erase(step.arguments, "-disable-llvm-passes");
    std::erase(step.arguments, "-emit-llvm-uselists");
  } else {
    return std::nullopt;
  }
  return step;
}

/// CUDA 13 moved CUB, Thrust and libcu++ to a folder that Clang does not search.
void addToolkit(Plan& plan) {
  const std::string libdevice = argumentValue(plan.step(0).arguments, "-mlink-builtin-bitcode").value_or("");
  const auto end = libdevice.rfind("/nvvm/libdevice/");
  if (end == std::string::npos)
    return;
  const fs::path toolkit = resolvePath(libdevice.substr(0, end), "/");
  plan.environment["TOP"] = toolkit;
  plan.environment["_HERE_"] = toolkit / "bin";
  for (PlannedStep& step : plan.steps)
    if (step.phase == Phase::preprocess)
      for (const fs::path& folder : toolkitIncludeFolders(toolkit))
        step.arguments.insert(step.arguments.begin() + 2, {"-idirafter", folder});
}

void addTargets(Plan& plan) {
  for (int index = 0; const PlannedStep& step : plan.steps) {
    if (step.phase == Phase::ptxas && !step.after.empty()) {
      const PlannedStep& back_end = plan.step(step.after.front());
      if (back_end.phase != Phase::llvm)
        throw Error("Clang's ptxas step does not read what its back end writes");
      plan.targets.push_back({.arch = step.arch.value_or(""),
                              .virtual_arch = replaceAll(step.arch.value_or(""), "sm_", "compute_"),
                              .ptx_step = step.after.front(),
                              .ptxas = index,
                              .relocatable = has(step, "-c"),
                              .ir = back_end.inputs.at(0)});
    }
    ++index;
  }
}

Invocation makeClangInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  Invocation invocation{command.compiler, command.directory, command.file};
  const std::vector<std::string> given = withResponseFiles(command);
  std::vector<std::string> words{"-Wno-unknown-cuda-version"};
  // Clang would hash the output's path into the names of static symbols, and that path is new each time.
  words.push_back("-cuid=" + digestOf(command.file.string()).substr(0, 16));
  // The lines of -g or -gline-tables-only, if the user has them, take the place of these.
  if (changes.line_info)
    words.insert(words.end(), {"-Xarch_device", "-gline-directives-only"});
  for (std::size_t index = 0; index < given.size(); ++index) {
    const std::string& word = given[index];
    if (word == "-o" || word == "-MF" || word == "-MT" || word == "-MQ" || word == "-MJ" || word == "-x" ||
        word == "--language")
      ++index;
    else if ((word == "-include" || word == "-D") && index + 1 < given.size())
      words.insert(words.end(), {word, given[++index]});
    else if (!word.starts_with('-') && resolvePath(word, command.directory) == command.file)
      invocation.source = word;
    else if (!isAboutOutput(word) && (word.starts_with('-') || !isOtherInput(word)) &&
             (!isTarget(word) || changes.archs.empty()))
      words.push_back(word);
  }
  for (const Arch& arch : changes.archs)
    words.push_back("--offload-arch=" + arch.realName());
  // Clang's own default is a GPU that CUDA 13 no longer has. A real build's command keeps it.
  if (std::ranges::none_of(words, isTarget) && std::ranges::count(given, "-c") == 0)
    words.push_back("--offload-arch=" + std::string(default_arch));
  words.insert(words.end(), {"-Xcuda-ptxas", "-v", "-c", "-x", "cuda"});
  for (std::string& word : words)
    invocation.options.push_back({.words = {std::move(word)}});
  return invocation;
}

/// It reads the source itself, as preprocessed text has no headers to time.
std::vector<std::string> tracedFrontEnd(const Plan& plan, const PlannedStep& front_end, const fs::path& trace) {
  const PlannedStep& preprocess = plan.step(front_end.after.at(0));
  std::vector<std::string> words = preprocess.arguments;
  std::ranges::replace(words, std::string("-E"), std::string("-emit-llvm-bc"));
  std::ranges::replace(words, preprocess.product.value_or("").string(), front_end.product.value_or("").string());
  words.insert(words.end(), {"-emit-llvm-uselists", "-disable-llvm-passes", "-ftime-trace=" + trace.string(),
                             "-ftime-trace-granularity=100"});
  return words;
}

class ClangDriver final : public Driver {
public:
  ClangDriver() : Driver({.name = "Clang", .has_host_code = true}) {}

  bool recognizes(std::string_view program, const fs::path& /*file*/) const override {
    return contains(program, "clang");
  }

  Invocation invocationOf(const CompileCommand& command, const InvocationChanges& changes) const override {
    return makeClangInvocation(command, changes);
  }

  Plan plan(const Invocation& invocation, const PlanRequest& request) const override {
    PlannedStep whole{.phase = Phase::clang, .arguments = invocation.wordsIn(request.job_folder)};
    whole.arguments.insert(whole.arguments.end(), {"-save-temps=obj", "-o", request.job_folder / "culens-output"});
    return askForPlan(invocation, request, whole, "-###", parseClangPlan);
  }

  std::vector<std::string> translate(const CompileCommand& of_nvcc) const override {
    return translateNvccFlags(of_nvcc, Dialect::clang);
  }

  OptionalText toolkitVersion(const Invocation& /*invocation*/, const Plan& plan,
                              const VersionLookup& ask) const override {
    return ask(fs::path(plan.variable("_HERE_")) / "ptxas");
  }

  std::vector<std::string> tracedStep(const Plan& plan, const PlannedStep& step,
                                      const fs::path& trace) const override {
    return step.phase == Phase::clang ? tracedFrontEnd(plan, step, trace) : std::vector<std::string>();
  }
};

} // namespace

const Driver& clangDriver() {
  static const ClangDriver driver;
  return driver;
}

Plan parseClangPlan(std::string_view dry_run, const fs::path& job_folder, bool device_only) {
  Plan plan;
  for (const std::string_view line : splitLines(dry_run)) {
    auto step = line.starts_with(" \"") ? stepOf(splitStep(line)) : std::nullopt;
    if (step && (!device_only || step->arch || step->phase == Phase::fatbinary))
      plan.steps.push_back(std::move(*step));
  }
  if (plan.firstStep(Phase::llvm) == nullptr || plan.firstStep(Phase::ptxas) == nullptr)
    throw Error("Clang makes no NVIDIA machine code for this command");
  linkSteps(plan, job_folder);
  addToolkit(plan);
  addTargets(plan);
  return plan;
}

} // namespace culens
