#include "analyzer/findings/rules.h"

#include "analyzer/query/kernel_pattern.h"

#include <algorithm>

namespace culens {

void RuleContext::report(Observation observation) {
  observation.rule = rule_;
  observation.severity = observation.severity.value_or(infoOf(rule_).severity);
  observation.subject = observation.subject.value_or(observation.site);
  if (const Kernel& kernel = *observation.result->kernel;
      kernel.use_file && kernel.file && observation.related.empty())
    observation.related.push_back({*kernel.file, kernel.line.value_or(1), "the kernel"});
  observations_.push_back(std::move(observation));
}

Site siteOf(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  if (kernel.use_file)
    return {*kernel.use_file, kernel.use_line};
  if (kernel.file && !kernel.library)
    return {*kernel.file, kernel.line};
  return {result.unit->name.file, std::nullopt};
}

bool isLibrarysFile(const Kernel& kernel, std::string_view file) {
  const auto shared_folders = [&](std::string_view other) {
    return std::count(file.begin(), std::ranges::mismatch(file, other).in1, '/');
  };
  return kernel.use_file && kernel.file &&
         (file == *kernel.file || shared_folders(*kernel.file) > shared_folders(*kernel.use_file));
}

std::string shortNameOf(const Kernel& kernel) {
  constexpr std::size_t longest = 80;
  const std::string_view name = withoutParameters(kernel.name);
  return name.size() <= longest || name == kernel.family ? std::string(name)
                                                         : kernel.alias.value_or(kernel.family + "<...>");
}

std::string shortNameOf(const KernelResult& result) {
  return result.short_name.text().empty() ? shortNameOf(*result.kernel) : result.short_name.text();
}

bool isStub(const KernelResult& result) {
  return std::ranges::any_of(result.evidence, [](const Evidence* evidence) {
    return evidence->kind == EvidenceKind::trap_only || evidence->kind == EvidenceKind::empty;
  });
}

bool canBeTuned(const KernelResult& result) {
  // An inspected file has no command to compile it again with, and `setmaxnreg` fixes the count itself.
  return !result.target().packed_bytes && result.kernel->role_registers.empty();
}

} // namespace culens
