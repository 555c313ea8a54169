#include "analyzer/analysis/recorder.h"

#include "analyzer/analysis/analysis.h"
#include "analyzer/compile/compilation.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/store/run_claim.h"
#include "analyzer/store/run_edits.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/own_process.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

struct UsersCompile {
  CompileCommand command;
  fs::path output;
  bool asks_for_figures = false;
};

/// Absent unless the words compile one CUDA file, and leave the options that recording needs to culens.
std::optional<UsersCompile> readCompile(const std::vector<std::string>& words) {
  const auto program = std::ranges::find_if_not(words, isCompilerLauncher);
  if (program == words.end() || !contains(fs::path(*program).filename().string(), "nvcc"))
    return std::nullopt;
  const fs::path directory = resolvePath(".", fs::current_path());
  UsersCompile compile{{{}, directory, locateCompiler(*program, directory), {program + 1, words.end()}}};
  const NvccOptions options = parseNvccOptionsWithEnvironment(compile.command.arguments, directory);
  const NvccOption* mode = options.last(OptionRole::mode);
  if (mode == nullptr ||
      !contains(" --compile --device-c --device-w --cubin --fatbin --ptx ", " " + mode->name + " "))
    return std::nullopt;
  for (const NvccOption& option : options.options) {
    const bool is_input = option.role == OptionRole::input;
    if ((is_input && !compile.command.file.empty()) ||
        contains(" --keep --keep-dir --save-temps --clean-targets --time --dryrun --verbose --jobserver ",
                 " " + option.name + " "))
      return std::nullopt;
    if (is_input)
      compile.command.file = resolvePath(option.words.front(), directory);
    if (option.role == OptionRole::output)
      compile.output = resolvePath(option.value, directory);
    compile.asks_for_figures = compile.asks_for_figures || option.name == "--resource-usage" ||
                               (option.name == "--ptxas-options" && contains(option.value, "-v"));
  }
  return isFile(compile.command.file) && compilesCuda(compile.command) ? std::optional(compile) : std::nullopt;
}

/// The same for every file of a build, which each find it alone.
Project projectOf(const CompileCommand& command) {
  for (const fs::path& folder : {command.directory, command.file.parent_path()})
    if (Project project = openProject(folder);
        isWithin(command.file, project.root) && (project.settings_text || fs::exists(project.root / ".git")))
      return project;
  fs::path common = command.directory;
  while (!isWithin(command.file, common))
    common = common.parent_path();
  return {.root = common.has_relative_path() ? common : command.directory};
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

class Recorder {
public:
  Recorder(const RecordRequest& request, UsersCompile compile, Cancellation& cancellation)
      : request_(request), compile_(std::move(compile)), project_(projectOf(compile_.command)),
        database_(request.database.value_or(project_.defaultDatabase())), cancellation_(cancellation) {}

  std::optional<ProcessResult> run() {
    BuildSlot slot = join();
    const RunClaim claim(database_, slot.run);
    const TemporaryFolder folder;
    const Command own{.arguments = [&] {
      std::vector<std::string> words = compile_.command.arguments;
      words.insert(words.begin(), compile_.command.compiler);
      return words;
    }()};
    // Unlike `-Xptxas -v`, -res-usage is not written into the fatbin. It warns, though, for relocatable code.
    Command observed = own;
    observed.environment["CCACHE_DISABLE"] = "1";
    std::ranges::move(keepingFlags(folder.path()), std::back_inserter(observed.arguments));
    observed.arguments.emplace_back(isRelocatable(own.arguments) ? "-Xptxas=-v" : "--resource-usage");
    const ProcessLimits limits{.cancellation = &cancellation_, .output_bytes = SIZE_MAX};
    ProcessResult result = runProcess(observed, limits);
    // A failure may be of culens's making, such as a full temporary folder. The command as it stands decides.
    const auto plain = result.succeeded() ? std::nullopt : std::optional(runProcess(own, limits));
    if (plain && plain->succeeded())
      request_.on_fault("it failed with the options that recording adds");
    else if (!cancellation_.requested() && !runIsolated([&] { save(slot, result, folder.path(), own); }))
      request_.on_fault("culens crashed");
    if (!compile_.asks_for_figures)
      result.errors = withoutFigures(result.errors);
    return plain.value_or(result);
  }

private:
  [[nodiscard]] BuildSlot join() const {
    prepareDatabaseFolder(database_);
    const std::string named = environmentValue("CULENS_BUILD_ID");
    const auto describe_run = [&] {
      RunInfo info = describeRun(project_.root);
      info.label = request_.label;
      info.jobs = usableCores();
      return info;
    };
    const BuildStep step{digestOf(project_.root.string() + (named.empty() ? surroundingBuild() : named)),
                         describe_run, project_.settings_text.value_or(""),
                         nameUnder(project_.root, compile_.command.file), compile_.output};

    Store store(database_, Database::Access::append);
    return joinBuild(store, step, [&](const std::string& file, const std::string& output) {
      return isFile(project_.root / file) && (output.empty() || isFile(output) || output == compile_.output);
    });
  }

  void save(const BuildSlot& slot, const ProcessResult& result, const fs::path& kept, const Command& own) const
      try {
    Store store(database_, Database::Access::append);
    FileStates files;
    CompileContext context(nullptr, files, project_.root, {}, cancellation_);
    Compilation compilation(context, makeInvocation(compile_.command, {.line_info = false}), kept);
    const bool readable = request_.read_source && compilation.plan.firstStep(Phase::preprocess) != nullptr;
    const auto source = readable ? std::optional(indexUnit(compilation)) : std::nullopt;
    const auto host = compilation.hostCompiler();
    compilation.adopt(own.arguments, result, slot.run_age_ms);

    Unit unit{.name = slot.name, .reason = "the build compiled it"};
    UnitFiles used(compilation);
    harvest(compilation, used, unit);
    if (host)
      unit.facts.edit().outcome.host_compiler_version = context.hostCompilerAt(*host).version;
    if (source)
      addSourceFacts(*source, used, unit.facts.edit());
    else
      unit.facts.edit().outcome.source_note = source_not_read;
    for (Target& target : unit.facts.edit().targets)
      if (target.linkage != Linkage::whole && target.status != TargetStatus::failed)
        target.note = "not linked: a launcher does not see the device link; `culens analyze` runs it";
    const Digest recipe = compilation.keep(Recipe{compile_.command}.serialize());
    store.recordUnit(
        {.slot = slot.slot, .unit = std::move(unit), .recipe = recipe, .blobs = compilation.takeRecord().blobs});

    store.finishRun(slot.run, slot.run_age_ms + result.wall_ms + context.elapsedMs());
  } catch (const std::exception& failure) {
    request_.on_fault(failure.what());
  }

  const RecordRequest& request_;
  UsersCompile compile_;
  Project project_;
  fs::path database_;
  Cancellation& cancellation_;
};

} // namespace

std::optional<ProcessResult> recordCompile(const RecordRequest& request, Cancellation& cancellation) try {
  auto compile = readCompile(request.words);
  return compile ? Recorder(request, std::move(*compile), cancellation).run() : std::nullopt;
} catch (const std::exception& failure) {
  request.on_fault(failure.what());
  return std::nullopt;
}

} // namespace culens
