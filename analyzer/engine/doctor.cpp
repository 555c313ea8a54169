#include "analyzer/engine/doctor.h"

#include "analyzer/analysis/analysis.h"
#include "analyzer/launches/source_index.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/support/version.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/installation.h"

#include <algorithm>

namespace culens {
namespace {

class Examination {
public:
  /// `look` returns what it found, or throws an error whose message ends in the remedy.
  bool check(const char* name, Health if_missing, const std::function<std::string()>& look) {
    try {
      checks.push_back({name, Health::ok, look()});
    } catch (const Error& failure) {
      const std::string message = failure.what();
      const auto divider = message.find("; ");
      checks.push_back({name, if_missing, message.substr(0, divider),
                        divider != std::string::npos ? OptionalText(message.substr(divider + 2)) : std::nullopt});
    }
    return checks.back().status == Health::ok;
  }

  std::vector<HealthCheck> checks;
};

/// The whole trajectory on a kernel of its own, with a store of its own.
Unit compileTrialKernel(const fs::path& compiler) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "trial.cu";
  writeFile(file, "__global__ void trial(int* out) { *out = 1; }\n#ifndef __CUDACC_RTC__\n"
                  "void launch(int* out) { trial<<<1, 32>>>(out); }\n#endif\n");
  Store store(folder.path() / "trial.db", Database::Access::write);
  FileStates files;
  Cancellation cancellation;
  CompileContext context(&store, files, folder.path(), {.timeout_seconds = 120}, cancellation);
  const auto run = runAnalysis(store, context, {{{"trial.cu"}, {file, folder.path(), compiler}}}, {}, "",
                               capacityFor({}, {}), {});
  Unit unit = store.loadRun(run).units.at(0);
  for (const Diagnostic& message : unit.facts->diagnostics)
    if (message.severity == Severity::error)
      throw Error("{} fails: {}; nvcc needs a host compiler that it supports, which NVCC_CCBIN can name",
                  nameOf(message.phase), message.message);
  return unit;
}

void checkToolchain(Examination& examination, const fs::path& compiler) {
  const bool has_host_code = driverOf(compiler).traits.has_host_code;
  Unit trial;
  if (examination.check("trial compile", Health::broken,
                        [&] {
                          trial = compileTrialKernel(compiler);
                          return "works, with " +
                                 trial.facts->outcome.host_compiler_version.value_or("an unknown host compiler");
                        }) &&
      has_host_code)
    examination.check("launch sites", Health::limited, [&] {
      if (!isFolder(clangHeaderFolder()))
        throw Error("Clang's headers are not in {}; install culens again, or for the .deb, libclang-common-22-dev",
                    clangHeaderFolder().string());
      if (trial.facts->launches.empty())
        throw Error("Clang cannot read this toolkit's headers: {}; state launches in culens.toml",
                    trial.facts->outcome.source_note.value_or("it found no launch"));
      return "Clang reads this toolkit's headers";
    });
  examination.check("nvdisasm", Health::limited, [&] {
    const auto nvdisasm = findNvdisasm(compiler);
    const OptionalText version = nvdisasm ? toolkitVersion(*nvdisasm) : std::nullopt;
    if (!nvdisasm || !version)
      throw Error("not found, so there is no SASS, no prediction and no line for a spill; {}",
                  environmentValue("CULENS_NVDISASM").empty()
                      ? "run: " + nvdisasmInstallCommand(trial.facts->outcome.toolkit.value_or(""),
                                                         trial.facts->outcome.toolkit_version)
                      : "correct or unset CULENS_NVDISASM");
    return fmt::format("{} ({})", nvdisasm->string(), *version);
  });
}

} // namespace

std::vector<HealthCheck> checkHealth(const fs::path& folder, const std::optional<fs::path>& database,
                                     const UnitQuery& query) {
  Examination examination;
  examination.check("culens", Health::broken, culensVersion);
  Project project{.root = folder};
  examination.check("project", Health::broken, [&] {
    project = openProject(folder);
    return project.root.string() + (project.settings_text ? ", with culens.toml" : ", with no culens.toml");
  });

  fs::path compiler;
  examination.check("commands", query.paths.empty() && !query.compile_commands ? Health::limited : Health::broken,
                    [&] {
                      const UnitSelection selection = selectUnits(query, project);
                      const CompileCommand& command = selection.units.front().command;
                      compiler = command.compiler;
                      std::string found = counted(std::ssize(selection.units), "CUDA unit");
                      if (selection.compile_commands)
                        found += " in " + selection.compile_commands->string();
                      if (selection.units.size() == 1)
                        found += fmt::format(": in {}, {} {}", command.directory.string(), command.compiler,
                                             quoteCommand(command.arguments));
                      return found;
                    });
  if (examination.check("nvcc", Health::broken, [&] {
        if (compiler.empty())
          compiler = query.compiler ? locateCompiler(*query.compiler, folder) : defaultCompiler();
        if (&driverOf(compiler) != &nvccDriver())
          return compiler.string();
        const OptionalText version = toolkitVersion(compiler);
        if (!version)
          throw Error("{} does not answer as nvcc does; name the toolkit's nvcc with --compiler",
                      compiler.string());
        return fmt::format("{} ({})", compiler.string(), *version);
      }))
    checkToolchain(examination, compiler);

  examination.check("database", Health::broken, [&] {
    const fs::path file = database.value_or(project.defaultDatabase());
    if (!isFile(file))
      return file.string() + ", to be made by the first analysis";
    return fmt::format("{}, with {}", file.string(),
                       counted(std::ssize(Store(file, Database::Access::read).listRuns()), "run"));
  });
  return examination.checks;
}

} // namespace culens
