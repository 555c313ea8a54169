#include "analyzer/analysis/provenance.h"

#include "analyzer/git/git.h"
#include "analyzer/store/past_runs.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::size_t configuration_digits = 16;
/// The variables through which an experiment can add flags without touching any command.
constexpr std::array flag_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAFE_FLAGS",
                                    "NVVM_FLAGS",         "OCG_FLAGS",         "PTXAS_FLAGS"};

bool namesHeaders(const NvccOption& option) {
  return option.name == "--include-path" || option.name == "--system-include" || option.name == "--pre-include";
}

/// A command's flags, the same in every checkout: a header's path counts by its last name only.
std::string flagsDigest(const CompileCommand& command, const fs::path& root, bool targets_replaced) {
  std::error_code unknown_size;
  KeyBuilder key;
  // Its size tells one toolkit's compiler from another's, wherever they are installed, without starting it.
  key.add(fs::path(command.compiler).filename().string(),
          std::to_string(fs::file_size(command.compiler, unknown_size)));
  for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options) {
    using enum OptionRole;
    if (option.role == input || option.role == output || option.role == side_effect ||
        option.name == "--compile" || (option.role == target && targets_replaced))
      continue;
    if (!namesHeaders(option)) {
      key.add(option.name,
              option.name.empty() ? option.words.front() : replaceAll(option.value, root.string(), ""));
      continue;
    }
    for (const std::string_view spelled : split(option.value, ',')) {
      const fs::path path = (command.directory / spelled / "").lexically_normal().parent_path();
      key.add(option.name, path == root ? "" : path.filename().string());
    }
  }
  return key.finish();
}

/// Of the distinct sets of flags, so that a new file with its neighbours' flags leaves it as it is.
std::string configurationOf(const UnitSelection& selection, const RunInfo& info,
                            const std::vector<std::string>& archs) {
  std::set<std::string> distinct;
  for (const UnitRequest& unit : selection.units) {
    try {
      distinct.insert(flagsDigest(unit.command, selection.root, !archs.empty()));
    } catch (const Error& unreadable) {
      distinct.insert(unreadable.what()); // The unit fails with this message when it is compiled.
    }
  }
  KeyBuilder key;
  key.add("archs", join(archs, ",")).add("added", info.added_flags.value_or(""));
  for (const std::string& flags : distinct)
    key.add("flags", flags);
  return key.finish().substr(0, configuration_digits);
}

OptionalText addedFlagsOf(const UnitQuery& query, const fs::path& root) {
  std::vector<std::string> words = query.flags;
  if (query.compiler)
    words.push_back("--compiler=" + *query.compiler);
  for (const char* variable : flag_variables) {
    const std::string value = environmentValue(variable);
    for (const std::string_view word : split(value, ' '))
      if (!word.empty())
        words.emplace_back(word);
  }
  return words.empty() ? OptionalText() : replaceAll(join(words, " "), root.string(), ".");
}

/// Without a compile database, nothing says what the whole project is but what was analyzed before.
bool leavesOutKnownFiles(const UnitSelection& selection, Store& store) {
  std::set<std::string_view> selected;
  for (const UnitRequest& unit : selection.units)
    selected.insert(unit.name.file);
  return std::ranges::any_of(filesOfLatestWholeRun(store), [&](const std::string& file) {
    return !selected.contains(file) && isFile(selection.root / file);
  });
}

std::vector<std::string> sortedNames(const std::vector<Arch>& archs) {
  std::set<std::string> names;
  for (const Arch& arch : archs)
    names.insert(arch.name());
  return {names.begin(), names.end()};
}

/// As `analyze` and `history` both take them.
OptionalText argumentsOf(const AnalyzeRequest& request) {
  const UnitQuery& query = request.units;
  std::vector<std::string> words(query.paths.begin(), query.paths.end());
  if (query.compile_commands)
    words.insert(words.end(), {"-p", query.compile_commands->string()});
  if (query.compiler)
    words.insert(words.end(), {"--compiler", *query.compiler});
  if (!request.options.archs.empty())
    words.insert(words.end(), {"--arch", join(sortedNames(request.options.archs), ",")});
  if (request.options.device_only)
    words.emplace_back("--device-only");
  if (!query.flags.empty())
    words.emplace_back("--");
  words.insert(words.end(), query.flags.begin(), query.flags.end());
  return words.empty() ? OptionalText() : quoteCommand(words);
}

} // namespace

void describeOptions(const AnalyzeRequest& request, const fs::path& root, RunInfo& info) {
  info.figures_only = request.options.figures_only;
  info.arguments = argumentsOf(request);
  if (!request.options.archs.empty())
    info.chosen_archs = join(sortedNames(request.options.archs), ",");
  info.added_flags = addedFlagsOf(request.units, root);
  std::set<std::string> paths;
  for (const fs::path& path : request.units.paths)
    paths.insert(nameUnder(root, resolvePath(path, fs::current_path())));
  if (!paths.empty())
    info.part = join({paths.begin(), paths.end()}, ", ");
}

void describeRequest(const AnalyzeRequest& request, const UnitSelection& selection, const Project& project,
                     Store& store, RunInfo& info) {
  if (const OptionalText refusal = info.dirty.has_value() ? std::nullopt : whyGitRefuses(selection.root))
    request.on_note("the run will name no commit, as " + *refusal);
  describeOptions(request, selection.root, info);
  if (request.made_as) {
    info.configuration = request.made_as->configuration;
    info.chosen_archs = request.made_as->chosen_archs;
    info.added_flags = request.made_as->added_flags;
    info.part = request.made_as->part;
    info.arguments = request.made_as->arguments;
    info.borrowed_commands = request.made_as->borrowed_commands;
    return;
  }
  info.configuration =
      configurationOf(selection, info,
                      sortedNames(info.chosen_archs ? request.options.archs : parseArchs(project.settings.archs)));
  if (info.part && !(selection.compile_commands ? selection.narrowed : leavesOutKnownFiles(selection, store)))
    info.part.reset();
}

void confirmClean(Store& store, std::int64_t run, const RunInfo& at_start, const UnitSelection& selection) {
  const fs::path build = selection.compile_commands.value_or(fs::path()).parent_path();
  std::vector<std::string> sources = sourceFilesOf(store, run);
  std::erase_if(sources, [&](const std::string& file) {
    return file.starts_with('/') ||
           (!build.empty() && !isWithin(selection.root, build) && isWithin(selection.root / file, build));
  });
  RunInfo at_end = at_start;
  // Only compiling takes long enough for somebody to save a file or to switch branches meanwhile.
  if (compiledAnyUnit(store, run))
    describeCheckout(selection.root, at_end);
  if (at_end.dirty == true || at_end.commit != at_start.commit || anyUntracked(selection.root, sources))
    markDirty(store, run);
}

} // namespace culens
