#include "analyzer/findings/access_findings.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/evidence.h"
#include "analyzer/findings/launch_inputs.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t assumptions_named = 3;

/// All that a library's kernel does itself stands at the line that uses it.
bool isRolledUp(const Kernel& kernel, const Access& access) {
  return kernel.use_file && access.file == kernel.use_file && access.line == kernel.use_line;
}

/// The user cannot change how the toolkit's kernels reach their memory.
bool isInUsersCode(const KernelResult& result, const Access& access) {
  const std::vector<SourceFile>& sources = result.unit->facts->sources;
  if (!access.file || isRolledUp(*result.kernel, access))
    return !result.kernel->library;
  return sources.empty() || std::ranges::count(sources, *access.file, &SourceFile::file) > 0;
}

Observation atAccess(const KernelResult& result, const Access& access) {
  const Kernel& kernel = *result.kernel;
  Observation observation{&result, isInUsersCode(result, access) ? siteInProject(result, access.file, access.line)
                                                                 : siteOf(result)};
  if (access.file && access.line && observation.site.file != access.file)
    observation.related.push_back({*access.file, *access.line, "the access"});
  else if (isRolledUp(kernel, access) && kernel.file && kernel.line)
    observation.related.push_back({*kernel.file, *kernel.line, "the library's kernel"});
  return observation;
}

} // namespace

void reportCostlyAccesses(RuleContext& context, MemorySpace space, std::string_view fault) {
  for (const KernelResult& result : context.assessment.kernels) {
    if (result.prediction == nullptr)
      continue;
    for (const Access& access : result.prediction->accesses) {
      if (access.space != space || !isCostly(access) || !isInUsersCode(result, access))
        continue;
      Observation observation = atAccess(result, access);
      // The L1 cache may hold the sectors of a load from an earlier request.
      const bool may_be_cached = space == MemorySpace::global && access.kind == AccessKind::load;
      observation.message =
          fmt::format("{} {}: {} {} ({}), and the excess is {}{:.0f}% of the kernel's cost", shortNameOf(result),
                      fault, anAccess(access), accessText(access), ratioText(access),
                      may_be_cached ? "up to " : "", std::min(access.share, 1.0) * 100);
      if (access.basis == Basis::assumed)
        observation.message += "; assuming " + assumptionsText(*result.prediction, assumptions_named);
      observation.remedy =
          fmt::format("{} `culens predict {}{}` shows the lanes.", accessRemedy(*result.kernel, access),
                      result.kernel->id, isRolledUp(*result.kernel, access) ? " --unfold" : "");
      observation.weight = access.share;
      context.report(std::move(observation));
    }
  }
}

void reportFaultyAccesses(RuleContext& context, Figure Access::* offset,
                          const std::function<std::string(const KernelResult&, const Access&)>& describe,
                          const std::string& remedy) {
  for (const KernelResult& result : context.assessment.kernels) {
    if (result.prediction == nullptr)
      continue;
    for (const Access& access : result.prediction->accesses) {
      if (!(access.*offset))
        continue;
      const Launch* launch = statedLaunchOf(result);
      if (launch != nullptr && launch->uncertain)
        continue;
      Observation observation = atAccess(result, access);
      observation.message = shortNameOf(result) + " " + describe(result, access);
      observation.remedy = remedy;
      observation.weight = static_cast<double>(access.requests);
      if (launch != nullptr)
        observation.related.push_back({launch->file, launch->line, "with this launch"});
      context.report(std::move(observation));
    }
  }
}

} // namespace culens
