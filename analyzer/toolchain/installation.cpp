#include "analyzer/toolchain/installation.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"

#include <unistd.h>

namespace culens {
namespace {

OptionalText condaClient() {
  for (const char* name : {"micromamba", "mamba", "conda"})
    if (findProgram(name, environmentValue("PATH"), "/"))
      return name;
  // conda is often a function of the shell.
  return environmentValue("CONDA_EXE").empty() ? std::nullopt : OptionalText("conda");
}

std::string condaCommand(const fs::path& prefix, const char* packages) {
  return fmt::format("{} {} -y -p {} -c conda-forge {}", condaClient().value_or("conda"),
                     isFolder(prefix / "conda-meta") ? "install" : "create", quoteCommand({prefix}), packages);
}

/// These need no root, and leave the user's own environments as they are.
std::string ownFolderCommand(const char* conda_packages, const char* wheels) {
  if (condaClient() && (!isFolder(userToolFolder()) || isFolder(userToolFolder() / "conda-meta")))
    return condaCommand(userToolFolder(), conda_packages);
  return fmt::format("python3 -m pip install --upgrade --target {} {}", quoteCommand({userToolFolder()}), wheels);
}

} // namespace

std::string nvdisasmInstallCommand(const fs::path& toolkit, const OptionalText& version, const fs::path& root) {
  const std::string number = version.value_or("");
  const std::vector<std::string_view> parts = split(number, '.');
  const std::string release = parts.size() > 1 ? fmt::format("{}-{}", parts[0], parts[1]) : "";
  const char* as_root = geteuid() == 0 ? "" : "sudo ";
  if (isFolder(toolkit / "conda-meta"))
    return condaCommand(toolkit, "cuda-nvdisasm");
  // PREFIX/lib/python3.N/site-packages/nvidia/cu13
  if (const fs::path python = (toolkit / "../../../../../bin/python3").lexically_normal();
      toolkit.parent_path().filename() == "nvidia" && isFile(python))
    return quoteCommand({python, "-m", "pip", "install", "nvidia-cuda-nvdisasm"});
  if (toolkit.filename() == "nvidia-cuda-toolkit")
    return fmt::format("{}apt-get install --reinstall nvidia-cuda-toolkit", as_root);
  if (isFile(root / "var/lib/dpkg/info" / fmt::format("cuda-nvcc-{}.list", release)))
    return fmt::format("{}apt-get install cuda-nvdisasm-{}", as_root, release);
  return ownFolderCommand("cuda-nvdisasm", "nvidia-cuda-nvdisasm");
}

std::string nvccInstallCommand() {
  // `pip install --target` puts a whole toolkit in place only if its wheels come in one command.
  return ownFolderCommand("cuda-nvcc-impl cuda-cudart-dev cuda-nvdisasm",
                          "nvidia-cuda-nvcc nvidia-cuda-cccl nvidia-cuda-nvdisasm");
}

} // namespace culens
