#include "analyzer/capture/build_compile.h"

#include "analyzer/analysis/unit_job.h"
#include "analyzer/compile/unit_cache.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_whole.h"

#include <algorithm>

namespace culens {
namespace {

std::vector<std::string> wordsOf(const CompileCommand& command) {
  std::vector<std::string> words = command.arguments;
  words.insert(words.begin(), command.compiler);
  return words;
}

std::string withoutFigures(std::string_view messages) {
  std::string kept;
  while (!messages.empty()) {
    const std::string_view line = messages.substr(0, std::min(messages.find('\n'), messages.size() - 1) + 1);
    messages.remove_prefix(line.size());
    const bool is_figure = line.starts_with("ptxas info") ? isPtxasStatistic(trim(line.substr(line.find(':') + 1)))
                                                          : line.ends_with(" bytes spill loads\n");
    kept += is_figure ? "" : line;
  }
  return kept;
}

} // namespace

BuildCompile readBuildCompile(const std::vector<std::string>& words) {
  const fs::path directory = resolvePath(".", fs::current_path());
  BuildCompile compile{findCudaCompiles(words, directory)};
  for (CompileCommand& command : compile.found.commands)
    command.compiler = locateCompiler(command.compiler, directory);
  if (compile.found.commands.size() != 1 || !isNvcc(compile.found.commands.front().compiler))
    return compile;
  const CompileCommand& command = compile.found.commands.front();
  // Anything before the compiler but a cache, such as `env`, has to run as it is.
  const auto before = words.size() - std::min(words.size(), command.arguments.size() + 1);
  compile.observable = std::equal(command.arguments.begin(), command.arguments.end(),
                                  words.begin() + static_cast<std::ptrdiff_t>(before) + 1, words.end()) &&
                       (before == 0 || (before == 1 && words.front().ends_with("cache")));
  for (const NvccOption& option : parseNvccOptionsWithEnvironment(command.arguments, directory).options) {
    const fs::path word = option.words.front();
    // The files of two sources would mix in one folder.
    const bool is_other_source = option.role == OptionRole::input &&
                                 resolvePath(word, directory) != command.file &&
                                 (hasCxxExtension(word) || word.extension() == ".c");
    const bool keeps_no_output =
        option.role == OptionRole::output && (option.value == "-" || option.value.starts_with("/dev/"));
    if (is_other_source || keeps_no_output ||
        contains(" --keep --keep-dir --save-temps --clean-targets --time --verbose --jobserver --run "
                 "--cuda --optix-ir --ltoir ",
                 " " + option.name + " "))
      compile.observable = false;
    compile.has_line_info =
        compile.has_line_info || option.role == OptionRole::line_info || option.role == OptionRole::device_debug;
    compile.asks_for_figures = compile.asks_for_figures || option.name == "--resource-usage" ||
                               (option.name == "--ptxas-options" && contains(option.value, "-v"));
  }
  compile.relocatable = makeInvocation(command, {}).relocatable();
  return compile;
}

ObservedCompile observe(const BuildCompile& compile, const fs::path& folder, bool add_line_info,
                        const Cancellation& cancellation) {
  const Command own{wordsOf(compile.found.commands.front())};
  Command observed = own;
  observed.environment["CCACHE_DISABLE"] = "1";
  std::ranges::move(keepingFlags(folder), std::back_inserter(observed.arguments));
  const fs::path times = observed.arguments.back();
  // Unlike `-Xptxas -v`, -res-usage is not written into the fatbin. It warns, though, for relocatable code.
  observed.arguments.emplace_back(compile.relocatable ? "-Xptxas=-v" : "--resource-usage");
  if (add_line_info && !compile.has_line_info)
    observed.arguments.emplace_back("-lineinfo");
  const ProcessLimits limits{.cancellation = &cancellation, .output_bytes = SIZE_MAX};
  ObservedCompile result{runProcess(observed, limits)};
  if (result.observed.succeeded())
    gatherOutput(times, folder);
  // A failure may be of culens's making, such as a full temporary folder. The command as it stands decides.
  result.shown = result.observed.succeeded() ? result.observed : runProcess(own, limits);
  result.spoiled = result.shown.succeeded() && !result.observed.succeeded();
  if (!compile.asks_for_figures)
    result.shown.errors = withoutFigures(result.shown.errors);
  return result;
}

UnitFiles readObserved(Compilation& compilation, const CompileCommand& command, const ProcessResult& observed,
                       double start_ms, const std::optional<SourceIndex>& source, Unit& unit) {
  // nvcc's table of times does not name its programs, as the plan does.
  const std::optional<fs::path> host = compilation.hostCompiler();
  Plan planned = compilation.plan;
  compilation.adopt(wordsOf(command), observed, start_ms);
  UnitFiles files(compilation);
  readUnit(compilation, files, source, unit);
  unit.reason = "the build compiled it";
  if (host)
    unit.facts.edit().outcome.host_compiler_version = compilation.context.hostCompilerAt(*host).version;
  std::map<std::string, Digest> unknown;
  disownEditedFiles(editedFiles(compilation, files, unknown), unit.facts.edit());
  compilation.plan = std::move(planned);
  return files;
}

std::optional<SourceIndex> indexIfPlanned(const Compilation& compilation) {
  return compilation.plan.firstStep(Phase::preprocess) != nullptr ? std::optional(indexUnit(compilation))
                                                                  : std::nullopt;
}

} // namespace culens
