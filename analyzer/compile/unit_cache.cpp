#include "analyzer/compile/unit_cache.h"

#include "analyzer/compile/include_search.h"
#include "analyzer/compile/step_cache.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"

namespace culens {
namespace {

std::string programAndDigest(FileStates& files, const fs::path& program) {
  const auto state = files.stateOf(program);
  return state ? program.string() + " " + state->digest.substr(0, 12) : "none";
}

/// The words of the steps, one on each line. Only nvcc itself is known to take nothing but its flags, its profile
/// and `compileEnvironment` into account; a script or Clang's driver may look anywhere, and so is asked each time.
std::string planOf(CompileContext& context, const Invocation& invocation) {
  if (!invocation.driver->traits.has_host_code)
    return "";
  if (const fs::path program = resolvePath(behindForwardingScript(invocation.compiler), "/");
      invocation.driver == &nvccDriver() && isNvcc(program) && !isScript(program))
    return programAndDigest(context.files, program);
  const Compilation compilation(context, invocation);
  std::string words = compilation.plan.variable("_HERE_");
  for (const PlannedStep& step : compilation.plan.steps)
    for (const std::string& word : step.arguments)
      words += "\n" + compilation.describe({word});
  return words;
}

/// A damaged entry is as good as none.
std::optional<Manifest> manifestOf(const std::optional<CachedUnit>& unit) try {
  return unit ? std::optional(Manifest::deserialize(unpackBlob(unit->manifest))) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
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
  manifest.addSetting("the environment", join(compileEnvironment(), "\n"));
  manifest.addSetting("the steps that the compiler plans", planOf(context, invocation));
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

Manifest builtManifest(Manifest settings) {
  settings.addSetting("what compiles it", "the build");
  return settings;
}

CacheLookup lookUpUnit(CompileContext& context, const UnitName& name, const Manifest& settings) {
  if (context.cache == nullptr || !context.options.use_cache || context.options.trace)
    return {.reason = context.options.trace ? "--trace was given" : "--no-cache was given"};
  std::vector<Digest> keys{settings.key()};
  if (context.options.built)
    keys.push_back(builtManifest(settings).key());
  OptionalText reason;
  for (const Digest& key : keys) {
    const auto cached = context.cache->cachedUnit(key);
    if (const auto manifest = manifestOf(cached)) {
      reason = manifest->changedInput(context.files, context.surroundings, context.root);
      if (!reason)
        return {.result = cached->result};
    }
  }
  if (const auto other = reason ? std::nullopt : manifestOf(context.cache->latestCachedUnit(name)))
    reason = settings.changedSetting(*other);
  return {.reason = reason.value_or("no earlier result")};
}

std::set<std::string> editedFiles(const Compilation& compilation, const UnitFiles& files,
                                  std::map<std::string, Digest>& seen) {
  std::set<std::string> edited;
  for (const std::string& file : files.users)
    if (const auto state = compilation.context.files.stateOf(compilation.context.root / file);
        state && std::exchange(seen[file], state->digest) != state->digest &&
        state->changed_at >= compilation.started_at)
      edited.insert(file);
  return edited;
}

std::optional<CachedUnit> cacheEntryOf(Manifest manifest, const Compilation& compilation, const UnitFiles& files) {
  if (compilation.traits().hides_includes || compilation.plan.not_understood || files.lacks_line_markers)
    return std::nullopt;
  const Digest key = manifest.key();
  std::set<fs::path> inputs;
  if (const fs::path programs = compilation.plan.variable("_HERE_"); !programs.empty())
    inputs = {programs / "nvcc", programs / "nvcc.profile"};
  for (const auto& entry : files.all)
    inputs.insert(entry.first);
  // nvcc puts folders of its own before the user's PATH.
  std::string own_folders = compilation.plan.variable("PATH");
  if (const std::string path = environmentValue("PATH"); own_folders.ends_with(path))
    own_folders.resize(own_folders.size() - path.size());
  for (const PlannedStep& step : compilation.plan.steps) {
    if (runsOpaqueTool(compilation, step))
      return std::nullopt;
    for (fs::path& file : compilation.filesUsedBy(step))
      inputs.insert(std::move(file));
    if (!contains(step.arguments.front(), "/"))
      manifest.addProgram(step.arguments.front(), own_folders);
  }
  for (const fs::path& file : inputs)
    if (!manifest.addFile(file, compilation.context.files, compilation.started_at))
      return std::nullopt;
  if (!addIncludeSearch(manifest, compilation, files))
    return std::nullopt;
  return CachedUnit{.key = key, .manifest = packBlob(manifest.serialize())};
}

} // namespace culens
