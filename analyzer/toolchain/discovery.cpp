#include "analyzer/toolchain/discovery.h"

#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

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

std::string outputOf(const fs::path& program, const char* argument) {
  const ProcessResult result = runProcess({.arguments = {program, argument}, .environment = {{"LC_ALL", "C"}}},
                                          {.timeout = std::chrono::seconds(20)});
  return result.succeeded() ? result.output : "";
}

} // namespace

fs::path locateCompiler(const std::string& name, const fs::path& directory) {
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

OptionalText toolkitVersion(const fs::path& compiler) {
  const std::string output = outputOf(compiler, "--version");
  const std::string_view version = between(output, ", V", "\n");
  return version.empty() ? std::nullopt : OptionalText(version);
}

HostCompiler describeHostCompiler(const fs::path& program) {
  HostCompiler compiler;
  if (const std::string banner = outputOf(program, "--version"); !banner.empty())
    compiler.version = splitLines(banner).front();
  if (const fs::path back_end(trim(outputOf(program, "-print-prog-name=cc1plus"))); back_end.is_absolute())
    compiler.back_end = back_end;
  return compiler;
}

} // namespace culens
