#include "analyzer/extract/source_facts.h"

#include "analyzer/formats/names.h"
#include "analyzer/formats/user_lines.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/include_path.h"

#include <fmt/core.h>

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

/// Adds the parameters to the unit's, unless another kernel has the same.
OptionalText signatureOf(const std::vector<KernelParameter>& parameters, std::set<std::string>& known,
                         UnitFacts& facts) {
  std::string text;
  for (const KernelParameter& parameter : parameters)
    text += fmt::format("{} {} {} {};", parameter.name, parameter.offset, parameter.bytes, nameOf(parameter.kind));
  std::string signature = digestOf(text).substr(0, 12);
  if (known.insert(signature).second)
    for (const KernelParameter& parameter : parameters)
      facts.parameters.emplace_back(parameter).signature = signature;
  return signature;
}

void describeKernels(const SourceIndex& index, const std::vector<std::string>& names, UnitFiles& files,
                     UnitFacts& facts) {
  std::set<std::string> signatures;
  facts.parameters.clear();
  std::map<std::string_view, const SourceKernel*> by_name;
  std::map<std::pair<OptionalText, Figure>, const SourceKernel*> by_line;
  for (std::size_t position = 0; const SourceKernel& kernel : index.kernels) {
    if (kernel.defined) {
      by_name.emplace(names[position], &kernel);
      by_line.emplace(std::pair(files.name(kernel.file), kernel.line), &kernel);
    }
    ++position;
  }
  for (Kernel& kernel : facts.kernels) {
    const SourceKernel* source = by_name[kernel.name];
    if (source != nullptr) {
      kernel.signature = signatureOf(source->parameters, signatures, facts);
      kernel.alias = source->alias;
      kernel.template_arguments = source->template_parameters;
    }
    // Line information comes from the device pass, which may see another definition than Clang's host pass.
    if (source == nullptr || (kernel.line && (kernel.line < source->line - 1 || kernel.line > source->end_line)))
      source = by_line[{kernel.file, kernel.line}];
    if (source == nullptr)
      continue;
    kernel.file = files.name(source->file);
    kernel.line = source->line;
    kernel.end_line = source->end_line;
    kernel.located_by = "ast";
    kernel.library = !files.users.contains(*kernel.file);
    if (source->use_file) {
      kernel.use_file = files.name(*source->use_file);
      kernel.use_line = source->use_line;
    }
  }
}

/// Empty if the host compiler is another.
std::vector<std::int64_t> gccVersionOf(const Compilation& compilation) {
  const auto host = compilation.hostCompiler();
  const std::string version = host ? compilation.context.hostCompilerAt(*host).version.value_or("") : "";
  std::vector<std::int64_t> numbers;
  // As in "g++ (Debian 12.2.0-14) 12.2.0".
  const std::size_t vendor_end = version.find(") ");
  if (vendor_end == std::string::npos || contains(lowercase(version), "clang"))
    return numbers;
  for (std::string_view rest = std::string_view(version).substr(vendor_end + 2);
       const Figure number = consumeInteger(rest);) {
    numbers.push_back(*number);
    if (!consumePrefix(rest, "."))
      break;
  }
  return numbers;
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
  const fs::path& root = compilation.context.root;
  const std::string home = nameUnder(root, resolvePath(invocation.source, invocation.directory));
  return indexSource(
      {.file = invocation.source,
       .directory = invocation.directory,
       .flags =
           readIncludePath(*compilation.plan.firstStep(Phase::preprocess), invocation.source, invocation.directory)
               .host_view,
       .relocatable = compilation.plan.targets.front().relocatable,
       .is_toolkit_file =
           [&](const std::string& file) { return toolkit.hold(resolvePath(file, invocation.directory)); },
       .is_project_file =
           [&](const std::string& file) {
             const fs::path path = resolvePath(file, invocation.directory);
             return isWithin(path, root) && !isOfAnotherPackage(nameUnder(root, path), home);
           },
       .gcc_version = gccVersionOf(compilation),
       .cancellation = &compilation.context.cancellation,
       .overlay = compilation.context.overlay});
}

void addSourceFacts(const SourceIndex& index, UnitFiles& files, UnitFacts& facts) {
  facts.outcome.source_note = index.problem;
  const std::vector<std::string> names = compiledNames(index, facts.kernels);
  describeKernels(index, names, files, facts);
  for (const auto& [kernel, found] : index.launches) {
    Launch& launch = facts.launches.emplace_back(found);
    launch.kernel_name = kernel ? names[*kernel] : "";
    launch.file = files.name(found.file);
  }
  for (const auto& [kernel, bytes, kind] : index.opt_ins)
    facts.opt_ins.push_back({kernel ? OptionalText(names[*kernel]) : std::nullopt, bytes, kind});
  sortUnique(facts.launches);
  sortUnique(facts.opt_ins);
}

} // namespace culens
