#include "analyzer/extract/source_facts.h"

#include "analyzer/formats/names.h"
#include "analyzer/toolchain/preprocessor_flags.h"

#include <algorithm>

namespace culens {
namespace {

/// nvcc's name for each of Clang's kernels. They agree but for some lambdas and local types; a family with one odd
/// kernel on each side still pairs.
std::vector<std::string> compiledNames(const SourceIndex& index, const std::vector<Kernel>& compiled) {
  std::vector<ReadableName> own;
  std::set<std::string> own_names;
  for (const SourceKernel& kernel : index.kernels)
    own_names.insert(own.emplace_back(readableName(kernel.mangled)).full);
  std::set<std::string_view> compiled_names;
  std::map<std::string, std::set<std::string>> odd_compiled;
  for (const Kernel& kernel : compiled) {
    compiled_names.insert(kernel.name);
    if (!own_names.contains(kernel.name))
      odd_compiled[kernel.family].insert(kernel.name);
  }
  std::map<std::string, int> odd_own;
  for (const ReadableName& name : own)
    odd_own[name.family] += compiled_names.contains(name.full) ? 0 : 1;

  std::vector<std::string> names;
  for (const ReadableName& name : own) {
    const std::set<std::string>& candidates = odd_compiled[name.family];
    const bool pairs = !compiled_names.contains(name.full) && odd_own[name.family] == 1 && candidates.size() == 1;
    names.push_back(pairs ? *candidates.begin() : name.full);
  }
  return names;
}

void locateKernels(const SourceIndex& index, const std::vector<std::string>& names, UnitFiles& files,
                   std::vector<Kernel>& compiled) {
  std::map<std::string_view, const SourceKernel*> by_name;
  std::map<std::pair<OptionalText, Figure>, const SourceKernel*> by_line;
  for (std::size_t position = 0; const SourceKernel& kernel : index.kernels) {
    if (kernel.defined) {
      by_name.emplace(names[position], &kernel);
      by_line.emplace(std::pair(files.name(kernel.file), kernel.line), &kernel);
    }
    ++position;
  }
  for (Kernel& kernel : compiled) {
    // Line information comes from the device pass, which may see another definition than Clang's host pass.
    const SourceKernel* source = by_name[kernel.name];
    if (source == nullptr || (kernel.line && (kernel.line < source->line - 1 || kernel.line > source->end_line)))
      source = by_line[{kernel.file, kernel.line}];
    if (source == nullptr)
      continue;
    kernel.file = files.name(source->file);
    kernel.line = source->line;
    kernel.end_line = source->end_line;
    kernel.located_by = "ast";
    kernel.library = !files.users.contains(*kernel.file);
    if (kernel.library && source->use_file) {
      kernel.use_file = files.name(*source->use_file);
      kernel.use_line = source->use_line;
    }
  }
}

template <class T>
void sortUnique(std::vector<T>& records) {
  std::ranges::sort(records);
  records.erase(std::ranges::unique(records).begin(), records.end());
}

} // namespace

SourceIndex indexUnit(const Compilation& compilation) {
  const Invocation& invocation = compilation.invocation;
  const ToolkitFolders toolkit(compilation.plan);
  return indexSource(
      {.file = invocation.source,
       .directory = invocation.directory,
       .flags =
           readPreprocessorFlags(*compilation.plan.firstStep(Phase::preprocess), invocation.directory).host_view,
       .relocatable = compilation.plan.targets.front().relocatable,
       .is_toolkit_file =
           [&](const std::string& file) { return toolkit.hold(resolvePath(file, invocation.directory)); },
       .cancellation = &compilation.context.cancellation,
       .overlay = compilation.context.overlay});
}

void addSourceFacts(const SourceIndex& index, UnitFiles& files, UnitFacts& facts) {
  facts.outcome.source_note = index.problem;
  const std::vector<std::string> names = compiledNames(index, facts.kernels);
  locateKernels(index, names, files, facts.kernels);
  for (const auto& [kernel, found] : index.launches) {
    Launch& launch = facts.launches.emplace_back(found);
    launch.kernel_name = kernel ? names[*kernel] : "";
    launch.file = files.name(found.file);
  }
  for (const auto& [kernel, bytes] : index.opt_ins)
    facts.opt_ins.push_back({kernel ? OptionalText(names[*kernel]) : std::nullopt, bytes});
  sortUnique(facts.launches);
  sortUnique(facts.opt_ins);
}

} // namespace culens
