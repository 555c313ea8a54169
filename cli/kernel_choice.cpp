#include "cli/kernel_choice.h"

#include <algorithm>
#include <set>

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/text/page.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

namespace culens {
namespace {

constexpr std::size_t choices_named = 6;
constexpr std::size_t choice_width = 70;

} // namespace

void KernelChoice::declare(Options& options, const OptionName& argument) {
  options.text(argument, query);
  options.text({"--run", "RUN", "The run to take it from; by default the latest"}, run);
  declareArchs(options, "Only these architectures", filter.archs);
  options.text({"--file", "PATTERN", "Only a kernel defined or compiled in such a file"}, filter.file);
}

Assessment KernelChoice::choose(Assessment assessment) const {
  applyFilter(assessment, filter);
  const std::vector<KernelResult> found = findKernels(assessment.kernels, query);
  if (found.empty())
    throw Error("run {} has no kernel '{}'{}; `culens report --all --expand` lists them", assessment.run->info.id,
                query, assessment.filtered ? " for that architecture and file" : "");
  const bool in_one_unit = std::ranges::count(found, found.front().unit, &KernelResult::unit) == std::ssize(found);
  std::set<std::string> ids;
  std::vector<std::string> choices;
  for (const KernelResult& result : found)
    if (ids.insert(result.kernel->id).second && choices.size() < choices_named)
      choices.push_back(fmt::format("{} is {}{}", result.kernel->id, cutToWidth(result.kernel->name, choice_width),
                                    in_one_unit ? "" : " in " + result.unit->name.display()));
  if (ids.size() > 1)
    throw Error("'{}' fits {} kernels; give more of the name, or an id: {}{}", query, ids.size(),
                join(choices, "; "), ids.size() > choices.size() ? "; …" : "");
  applyFilter(assessment, {.name = *ids.begin()});
  return assessment;
}

bool KernelChoice::narrowToTemplate(Assessment& assessment) const {
  applyFilter(assessment, filter);
  const std::vector<KernelResult> found = findKernels(assessment.kernels, query);
  const auto all_share = [&](const auto& property) {
    return std::ranges::all_of(found, [&](const KernelResult& result) {
      return property(*result.kernel) == property(*found.front().kernel);
    });
  };
  if (all_share([](const Kernel& of) { return of.name; }) ||
      !all_share([](const Kernel& of) { return std::tuple(of.family, of.file, of.line); }))
    return false;
  applyFilter(assessment, {.name = query});
  return true;
}

} // namespace culens
