#include "analyzer/toolchain/discovery.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"

#include <functional>

namespace culens {
namespace {

std::optional<fs::path> findToolkitProgram(const std::string& name) {
  std::string folders = environmentValue("PATH");
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const std::string home = environmentValue(variable); !home.empty())
      folders += ":" + home + "/bin";
  if (auto found = findProgram(name, folders + ":/usr/local/cuda/bin", fs::current_path()))
    return found;
  // `./dev` links what it installed here. nvcc finds its parts from its own path, so the link has to be resolved.
  const auto linked = findProgram(name, helperFolder().string(), "/");
  return linked ? std::optional(resolvePath(*linked, "/")) : std::nullopt;
}

/// The toolkit's own folder, and that of each of its targets.
std::vector<fs::path> toolkitRoots(const fs::path& toolkit) {
  std::vector<fs::path> roots;
  std::error_code ignored;
  for (const fs::directory_entry& target : fs::directory_iterator(toolkit / "targets", ignored))
    roots.push_back(target.path());
  roots.push_back(toolkit);
  return roots;
}

fs::path locateNvrtc(const std::string& name, const fs::path& directory) {
  if (isFile(directory / name))
    return resolvePath(name, directory);
  if (const auto ptxas = name == "nvrtc" ? findToolkitProgram("ptxas") : std::nullopt)
    for (const char* library : {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"})
      if (const auto found = findToolkitLibrary(resolvePath(*ptxas, "/").parent_path().parent_path(), library))
        return *found;
  throw Error("cannot find the NVRTC library {}; give the path of libnvrtc.so with --compiler", name);
}

std::string outputOf(const fs::path& program, const char* argument, const CommandRunner& run) {
  const ProcessResult result = run({.arguments = {program, argument}, .environment = {{"LC_ALL", "C"}}},
                                   {.timeout = std::chrono::seconds(20)});
  return result.succeeded() ? result.output : "";
}

} // namespace

fs::path locateCompiler(const std::string& name, const fs::path& directory) {
  if (&driverOf(name) == &nvrtcDriver())
    return locateNvrtc(name, directory);
  const auto found =
      name == "nvcc" ? findToolkitProgram(name) : findProgram(name, environmentValue("PATH"), directory);
  if (!found)
    throw Error("cannot find the compiler {}; install the CUDA toolkit, or name its nvcc with --compiler", name);
  return *found;
}

fs::path defaultCompiler() {
  const std::string named = environmentValue("CUDACXX");
  return locateCompiler(named.empty() ? "nvcc" : named, fs::current_path());
}

std::optional<fs::path> findNvdisasm(const fs::path& compiler) {
  if (const std::string named = environmentValue("CULENS_NVDISASM"); !named.empty())
    return findProgram(named, environmentValue("PATH"), fs::current_path());
  if (auto beside = findProgram("nvdisasm", resolvePath(compiler, "/").parent_path().string(), "/"))
    return beside;
  return findToolkitProgram("nvdisasm");
}

OptionalText toolkitVersion(const fs::path& compiler, const CommandRunner& run) {
  const std::string output = outputOf(compiler, "--version", run);
  const std::string_view version = between(output, ", V", "\n");
  return version.empty() ? std::nullopt : OptionalText(version);
}

HostCompiler describeHostCompiler(const fs::path& program, const CommandRunner& run) {
  HostCompiler compiler;
  if (const std::string banner = outputOf(program, "--version", run); !banner.empty())
    compiler.version = splitLines(banner).front();
  if (const fs::path back_end(trim(outputOf(program, "-print-prog-name=cc1plus", run))); back_end.is_absolute())
    compiler.back_end = back_end;
  return compiler;
}

fs::path locatePtxas(const fs::path& compiler) {
  if (const auto beside = findProgram("ptxas", resolvePath(compiler, "/").parent_path().string(), "/"))
    return *beside;
  if (const auto installed = findToolkitProgram("ptxas"))
    return *installed;
  throw Error("cannot find ptxas; install the CUDA toolkit, or name its nvcc with --compiler");
}

std::vector<fs::path> toolkitIncludeFolders(const fs::path& toolkit) {
  const fs::path root = toolkitRoots(toolkit).front();
  std::vector<fs::path> folders{root / "include", root / "include" / "cccl"};
  std::erase_if(folders, std::not_fn(isFolder));
  return folders;
}

std::optional<fs::path> findToolkitLibrary(const fs::path& toolkit, const std::string& name) {
  for (const fs::path& root : toolkitRoots(toolkit))
    for (const char* folder : {"lib64", "lib"})
      if (isFile(root / folder / name))
        return resolvePath(root / folder / name, "/");
  return std::nullopt;
}

fs::path toolkitOfLibrary(const fs::path& library) {
  const fs::path root = library.parent_path().parent_path();
  return root.parent_path().filename() == "targets" ? root.parent_path().parent_path() : root;
}

} // namespace culens
