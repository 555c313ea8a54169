// Usage: read_launches ROOT DATABASE PATTERN
// Reads the host code of each unit whose path matches, and compiles nothing. It prints a report as `culens analyze
// --format json` does, for sm_90, in which kernels have launches and no figures.

#include "analyzer/extract/source_facts.h"
#include "analyzer/findings/assess.h"
#include "analyzer/formats/names.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/toolchain/compile_database.h"

#include <iostream>
#include <regex>

namespace {

using namespace culens;

Unit readUnit(CompileContext& context, const CompileCommand& command) {
  const Compilation compilation(context, makeInvocation(command, {}));
  const SourceIndex index = indexUnit(compilation);
  Unit unit{.name = {nameUnder(context.root, command.file)}};
  UnitFacts& facts = unit.facts.edit();
  facts.targets.push_back({.arch = "sm_90", .virtual_arch = "compute_90", .status = TargetStatus::not_measured});
  UnitFiles files(compilation);
  for (const SourceKernel& kernel : index.kernels) {
    if (!kernel.defined)
      continue;
    const ReadableName name = readableName(kernel.mangled);
    files.users.insert(files.name(kernel.file));
    facts.kernels.push_back({.id = digestOf(unit.name.file + name.full).substr(0, 12),
                             .name = name.full,
                             .mangled = kernel.mangled,
                             .family = name.family,
                             .arch = "sm_90",
                             .shared_bytes = 0});
  }
  addSourceFacts(index, files, facts);
  return unit;
}

} // namespace

int main(int argc, char** argv) try {
  if (argc != 4)
    throw std::invalid_argument("usage: read_launches ROOT DATABASE PATTERN");
  FileStates states;
  Cancellation cancellation;
  CompileContext context(nullptr, states, fs::canonical(argv[1]), {}, cancellation);
  const auto run = std::make_shared<Run>();
  const std::regex pattern(argv[3]);
  for (const CompileCommand& command : readCompileDatabase(argv[2]).commands)
    if (std::regex_search(command.file.string(), pattern))
      run->units.push_back(readUnit(context, command));
  std::cout << reportJson(assess(run, {}));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
