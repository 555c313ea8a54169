#include "analyzer/toolchain/discovery.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/installation.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <functional>

namespace culens {
namespace {

/// The newest version first.
std::vector<fs::path> foldersStarting(const fs::path& parent, std::string_view start) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored))
    if (entry.path().filename().string().starts_with(start))
      folders.push_back(entry.path());
  std::ranges::sort(folders, [](const fs::path& left, const fs::path& right) {
    return llvm::StringRef(left.native()).compare_numeric(right.native()) > 0;
  });
  return folders;
}

/// CUDA 13's wheels share nvidia/cu13, and earlier ones have a folder each. Triton's has nvdisasm too.
void addWheelFolders(const fs::path& packages, std::vector<fs::path>& folders) {
  for (const fs::path& folder : foldersStarting(packages / "nvidia", "cu1"))
    folders.push_back(folder / "bin");
  for (const char* folder : {"nvidia/cuda_nvcc", "nvidia/cuda_nvdisasm", "triton/backends/nvidia"})
    folders.push_back(packages / folder / "bin");
}

/// Conda environments and Python installations.
std::vector<fs::path> environmentPrefixes() {
  std::vector<fs::path> prefixes;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const std::string prefix = environmentValue(variable); !prefix.empty())
      prefixes.emplace_back(prefix);
  prefixes.push_back(helperFolder().parent_path().parent_path());
  if (const auto python = findProgram("python3", environmentValue("PATH"), fs::current_path()))
    prefixes.push_back(python->parent_path().parent_path());
  prefixes.insert(prefixes.end(), {fs::path(environmentValue("HOME")) / ".local", "/usr/local", userToolFolder()});
  return prefixes;
}

std::optional<fs::path> findToolkitProgram(const std::string& name) {
  if (auto found = findProgram(name, environmentValue("PATH"), fs::current_path()))
    return found;
  for (const fs::path& folder : toolkitFolders())
    if (auto found = findProgram(folder / name, "", fs::current_path()))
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

std::string answerOf(const fs::path& program, const char* argument, const CommandRunner& run) {
  const ProcessResult result = run({.arguments = {program, argument}, .environment = {{"LC_ALL", "C"}}},
                                   {.timeout = std::chrono::seconds(20)});
  return result.succeeded() ? result.output : "";
}

} // namespace

std::vector<fs::path> toolkitFolders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const std::string home = environmentValue(variable); !home.empty())
      folders.push_back(fs::path(home) / "bin");
  folders.emplace_back("/usr/local/cuda/bin");
  for (const fs::path& prefix : environmentPrefixes()) {
    folders.push_back(prefix / "bin");
    for (const fs::path& python : foldersStarting(prefix / "lib", "python3"))
      for (const char* packages : {"site-packages", "dist-packages"})
        addWheelFolders(python / packages, folders);
  }
  addWheelFolders(userToolFolder(), folders);
  for (const fs::path& toolkit : foldersStarting("/usr/local", "cuda-"))
    folders.push_back(toolkit / "bin");
  folders.insert(folders.end(), {"/opt/cuda/bin", "/usr/bin", "/usr/lib/nvidia-cuda-toolkit/bin"});
  return folders;
}

fs::path userToolFolder() {
  const std::string data = environmentValue("XDG_DATA_HOME");
  return (data.empty() ? fs::path(environmentValue("HOME")) / ".local/share" : fs::path(data)) / "culens/tools";
}

fs::path locateCompiler(const std::string& name, const fs::path& directory) {
  if (&driverOf(name) == &nvrtcDriver())
    return locateNvrtc(name, directory);
  const auto found =
      name == "nvcc" ? findToolkitProgram(name) : findProgram(name, environmentValue("PATH"), directory);
  if (!found && name == "nvcc")
    throw Error("cannot find the compiler nvcc; name it with --compiler, or install one with: {}",
                nvccInstallCommand());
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

fs::path behindForwardingScript(const fs::path& program) {
  constexpr std::uintmax_t longest_script = 512;
  static const llvm::Regex forwarding(
      R"(^#! ?/[a-z/]+sh[[:space:]]+exec (/[-+./_[:alnum:]]+) "\$@"[[:space:]]*$)");
  std::error_code ignored;
  const std::string text = fs::file_size(program, ignored) <= longest_script ? readFile(program) : "";
  llvm::SmallVector<llvm::StringRef, 2> parts;
  return forwarding.match(text, &parts) ? fs::path(parts[1].str()) : program;
}

OptionalText toolkitVersion(const fs::path& compiler, const CommandRunner& run) {
  const std::string output = answerOf(compiler, "--version", run);
  const std::string_view version = between(output, ", V", "\n");
  return version.empty() ? std::nullopt : OptionalText(version);
}

HostCompiler describeHostCompiler(const fs::path& program, const CommandRunner& run) {
  HostCompiler compiler;
  if (const std::string banner = answerOf(program, "--version", run); !banner.empty())
    compiler.version = splitLines(banner).front();
  if (const fs::path back_end(trim(answerOf(program, "-print-prog-name=cc1plus", run))); back_end.is_absolute())
    compiler.back_end = back_end;
  return compiler;
}

fs::path locatePtxas(const fs::path& compiler) {
  if (const auto beside = findProgram("ptxas", resolvePath(compiler, "/").parent_path().string(), "/"))
    return behindForwardingScript(*beside);
  if (const auto installed = findToolkitProgram("ptxas"))
    return behindForwardingScript(*installed);
  throw Error("cannot find ptxas; install the CUDA toolkit, or name its nvcc with --compiler");
}

fs::path locateNvlink(const fs::path& compiler, const fs::path& toolkit) {
  // Debian and Ubuntu keep nvcc in /usr/lib/nvidia-cuda-toolkit/bin, and nvlink in /usr/bin beside a script.
  const std::string folders = join({toolkit / "bin", compiler.parent_path(), toolkit / "../../bin"}, ":");
  if (const auto found = findProgram("nvlink", folders + ":" + environmentValue("PATH"), "/"))
    return found->lexically_normal();
  throw Error("there is no nvlink in {} or on PATH", (toolkit / "bin").string());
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
  // Debian's and Ubuntu's.
  for (const char* folder : {"x86_64-linux-gnu", "aarch64-linux-gnu"})
    for (const fs::path& libraries : {toolkit.parent_path(), toolkit / "lib"})
      if (isFile(libraries / folder / name))
        return resolvePath(libraries / folder / name, "/");
  return std::nullopt;
}

fs::path toolkitOfLibrary(const fs::path& library) {
  const fs::path root = library.parent_path().parent_path();
  return root.parent_path().filename() == "targets" ? root.parent_path().parent_path() : root;
}

} // namespace culens
