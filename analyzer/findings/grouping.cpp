#include "analyzer/findings/grouping.h"

#include "analyzer/model/arch.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

class Silencer {
public:
  explicit Silencer(const Run& run) {
    for (const Unit& unit : run.units)
      for (const Suppression& comment : unit.facts->suppressions)
        by_file_[comment.file].insert({comment.rule, comment.first_line, comment.last_line});
  }

  /// By a comment at the finding's line, or at the kernel's.
  [[nodiscard]] bool silences(const Observation& observation) const {
    return !by_file_.empty() &&
           (covers(observation.rule, observation.site) || covers(observation.rule, siteOf(*observation.result)));
  }

private:
  [[nodiscard]] bool covers(Rule rule, const Site& site) const {
    const auto comments = by_file_.find(site.file);
    return comments != by_file_.end() && std::ranges::any_of(comments->second, [&](const auto& comment) {
             const auto& [name, first_line, last_line] = comment;
             return (name == "*" || name == nameOf(rule)) && site.line >= first_line && site.line <= last_line;
           });
  }

  std::map<std::string_view, std::set<std::tuple<std::string_view, int, int>>> by_file_;
};

/// The observations are of one problem, worst first.
Finding findingOf(const std::vector<const Observation*>& observations) {
  const Observation& worst = *observations.front();
  const Kernel& kernel = *worst.result->kernel;
  Finding finding{std::string(nameOf(worst.rule)),
                  worst.severity.value(),
                  worst.site.file,
                  worst.site.line,
                  kernel.arch,
                  kernel.id,
                  worst.message,
                  worst.remedy,
                  {},
                  {},
                  worst.related};
  if (kernel.provisional && worst.rule != Rule::partial_warp)
    finding.message += " (before the device link)";
  std::set<std::string_view> archs;
  std::set<std::string_view> kernels;
  for (const Observation* observation : observations) {
    const Kernel& affected = *observation->result->kernel;
    if (archs.insert(affected.arch).second)
      finding.archs.push_back(affected.arch);
    if (kernels.insert(affected.id).second)
      finding.kernels.push_back(affected.id);
  }
  std::ranges::sort(finding.archs, archBefore);
  return finding;
}

} // namespace

std::vector<Finding> groupObservations(const Run& run, const std::vector<Observation>& observations,
                                       const Settings& settings) {
  const Silencer silencer(run);
  std::vector<std::tuple<Severity, Rule, double, const Observation*>> order;
  order.reserve(observations.size());
  for (const Observation& observation : observations)
    order.emplace_back(observation.severity.value(), observation.rule, -observation.weight, &observation);
  std::ranges::sort(order);
  std::vector<std::vector<const Observation*>> groups;
  std::map<std::tuple<Rule, Severity, Figure, std::string_view, std::string_view>, std::size_t> positions;
  for (const auto& ranked : order) {
    const Observation& observation = *std::get<const Observation*>(ranked);
    if (silencer.silences(observation))
      continue;
    // Without a line of their own, or on one line through a macro, kernels are told apart by name.
    const Site& subject = observation.subject.value();
    const bool about_kernel = subject == siteOf(*observation.result);
    const std::string_view family = about_kernel ? std::string_view(observation.result->kernel->family) : "";
    const auto [entry, is_new] = positions.try_emplace(
        {observation.rule, std::get<Severity>(ranked), subject.line, family, subject.file}, groups.size());
    if (is_new)
      groups.emplace_back();
    groups[entry->second].push_back(&observation);
  }

  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const auto& group : groups) {
    Finding finding = findingOf(group);
    const auto setting = settings.rules.find(finding.rule);
    if (const std::optional<Severity> severity =
            setting != settings.rules.end() ? setting->second : finding.severity) {
      finding.severity = *severity;
      findings.push_back(std::move(finding));
    }
  }
  if (!settings.rules.empty())
    std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings;
}

} // namespace culens
