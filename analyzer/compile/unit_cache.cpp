#include "analyzer/compile/unit_cache.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/preprocessor_flags.h"

namespace culens {
namespace {

std::string programAndDigest(FileStates& files, const fs::path& program) {
  const auto state = files.stateOf(program);
  return state ? program.string() + " " + state->digest.substr(0, 12) : "none";
}

/// Every place in the user's folders where a header that some file names would be found first.
void addHidingPlaces(Manifest& manifest, const Compilation& compilation, const UnitFiles& files) {
  const PlannedStep* preprocess = compilation.plan.firstStep(Phase::preprocess);
  if (preprocess == nullptr)
    return;
  std::vector<fs::path> folders =
      readPreprocessorFlags(*preprocess, compilation.invocation.directory).search_folders;
  const ToolkitFolders toolkit(compilation.plan);
  std::erase_if(folders, [&](const fs::path& folder) { return toolkit.hold(folder); });
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    if (const std::string list = environmentValue(variable); !list.empty())
      for (const std::string_view folder : split(list, ':'))
        folders.push_back(compilation.invocation.directory / folder);

  std::set<std::string> names;
  for (const auto& [file, is_users] : files.all)
    for (const auto headers = compilation.context.files.headersNamedBy(file);
         const HeaderName& header : *headers) {
      names.insert(header.name);
      if (is_users && header.quoted)
        manifest.addPresence(file.parent_path(), header.name);
    }
  for (const fs::path& folder : folders)
    for (const std::string& name : names)
      manifest.addPresence(folder, name);
}

} // namespace

Manifest settingsManifest(CompileContext& context, const UnitName& name, const Invocation& invocation) {
  Manifest manifest;
  manifest.addSetting("the unit", name.display() + " in " + context.root.string());
  manifest.addSetting("the working folder", invocation.directory);
  manifest.addSetting("the file's spelling", invocation.source);
  manifest.addSetting("the compiler", programAndDigest(context.files, invocation.compiler));
  const std::string flags = join(invocation.flags(), "\n");
  manifest.addSetting("flags", flags);
  std::vector<std::string> environment;
  for (const char* variable : compileEnvironmentNames())
    if (const std::string value = environmentValue(variable); !value.empty())
      environment.push_back(variable + ("=" + value));
  manifest.addSetting("the environment", join(environment, "\n"));
  const CompileOptions& options = context.options;
  manifest.addSetting("options", std::string(options.device_only ? "--device-only\n" : "") +
                                     (options.figures_only ? "--figures-only" : ""));
  manifest.addSetting("the GPU that `native` means",
                      contains(flags, "native") ? hostName() + " " + environmentValue("CUDA_VISIBLE_DEVICES")
                                                : "");
  // Another build of culens may read more out of the same output. The steps' cache still spares it the compiling.
  manifest.addSetting("culens", context.files.stateOf("/proc/self/exe").value_or(FileStates::State()).digest);
  if (!options.figures_only)
    manifest.addSetting("nvdisasm",
                        programAndDigest(context.files, findNvdisasm(invocation.compiler).value_or("")));
  return manifest;
}

CacheLookup lookUpUnit(CompileContext& context, const UnitName& name, const Manifest& settings) {
  if (context.cache == nullptr || !context.options.use_cache || context.options.trace)
    return {.reason = context.options.trace ? "--trace was given" : "--no-cache was given"};
  const auto manifest_of = [](const CachedUnit& unit) { return Manifest::deserialize(unpackBlob(unit.manifest)); };
  if (const auto cached = context.cache->cachedUnit(settings.key())) {
    const OptionalText change = manifest_of(*cached).changedInput(context.files, context.root);
    return change ? CacheLookup{.reason = *change} : CacheLookup{.result = cached->result};
  }
  const auto other = context.cache->latestCachedUnit(name);
  return {.reason =
              (other ? settings.changedSetting(manifest_of(*other)) : std::nullopt).value_or("no earlier result")};
}

std::optional<CachedUnit> cacheEntryOf(Manifest manifest, const Compilation& compilation, const UnitFiles& files) {
  const Digest key = manifest.key();
  std::set<fs::path> inputs{fs::path(compilation.plan.variable("_HERE_")) / "nvcc",
                            fs::path(compilation.plan.variable("_HERE_")) / "nvcc.profile"};
  for (const auto& entry : files.all)
    inputs.insert(entry.first);
  // nvcc puts folders of its own before the user's PATH.
  std::string own_folders = compilation.plan.variable("PATH");
  if (const std::string path = environmentValue("PATH"); own_folders.ends_with(path))
    own_folders.resize(own_folders.size() - path.size());
  for (const PlannedStep& step : compilation.plan.steps) {
    for (fs::path& file : compilation.filesUsedBy(step))
      inputs.insert(std::move(file));
    if (!contains(step.arguments.front(), "/"))
      manifest.addProgram(step.arguments.front(), own_folders);
  }
  for (const fs::path& file : inputs)
    if (!manifest.addFile(file, compilation.context.files, compilation.started_at))
      return std::nullopt;
  addHidingPlaces(manifest, compilation, files);
  return CachedUnit{.key = key, .manifest = packBlob(manifest.serialize())};
}

} // namespace culens
