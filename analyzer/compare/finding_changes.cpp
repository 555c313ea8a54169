#include "analyzer/compare/finding_index.h"
#include "analyzer/compare/pairs.h"
#include "analyzer/compare/policy.h"
#include "analyzer/findings/rule_table.h"

#include <algorithm>

namespace culens {
namespace {

using Findings = std::vector<const Finding*>;

/// Leaves in each list those that the other has no counterpart to. Lines move and messages hold figures, so in
/// the end the rule alone decides; the closer tests only tell which of several is the new one.
void dropCommon(Findings& base, Findings& head) {
  for (const int needed : {2, 1, 0})
    std::erase_if(head, [&](const Finding* now) {
      const auto old = std::ranges::find_if(base, [&](const Finding* candidate) {
        return candidate->rule == now->rule && candidate->severity <= now->severity &&
               2 * static_cast<int>(candidate->message == now->message) +
                       static_cast<int>(candidate->line == now->line) >=
                   needed;
      });
      const bool found = old != base.end();
      if (found)
        base.erase(old);
      return found;
    });
}

Findings findingsOf(const FindingIndex& index, const KernelResult* result) {
  const auto found = index.find(result);
  return found != index.end() ? found->second : Findings();
}

/// A finding is not resolved just because its rule could not look.
bool couldHave(const KernelResult& result, const Finding& finding) {
  const auto rule = enumNamed<Rule>(finding.rule);
  return !rule || (!whyNotRun(*rule, *result.unit) &&
                   (result.prediction != nullptr || std::ranges::count(predictedRules(), finding.rule) == 0));
}

} // namespace

FindingIndex indexFindings(const Assessment& assessment) {
  std::unordered_map<std::string_view, std::vector<const KernelResult*>> by_id;
  if (!assessment.findings.empty())
    for (const KernelResult& result : assessment.kernels)
      by_id[result.kernel->id].push_back(&result);

  FindingIndex index;
  for (const Finding& finding : assessment.findings) {
    const auto is_named = [&](const KernelResult* result) {
      return std::ranges::count(finding.archs, result->kernel->arch) > 0;
    };
    if (finding.kernels.empty())
      index[nullptr].push_back(&finding);
    for (const std::string& id : finding.kernels) {
      const std::vector<const KernelResult*>& results = by_id[id];
      // A finding can be about a GPU that the kernel is not compiled for.
      const bool about_all = std::ranges::none_of(results, is_named);
      for (const KernelResult* result : results)
        if (about_all || is_named(result))
          index[result].push_back(&finding);
    }
  }
  return index;
}

void compareFindings(const std::vector<ResultPair>& pairs, Comparison& comparison) {
  const FindingIndex before = indexFindings(*comparison.base);
  const FindingIndex after = indexFindings(*comparison.head);
  // By address, which is the assessment's order: worst first.
  std::map<const Finding*, std::vector<const KernelResult*>> appeared;
  std::map<const Finding*, std::vector<const KernelResult*>> vanished;
  const auto settle = [&](Findings old, Findings now, const ResultPair& pair) {
    dropCommon(old, now);
    for (const Finding* finding : now)
      appeared[finding].push_back(pair.second);
    for (const Finding* finding : old)
      if (pair.second == nullptr || couldHave(*pair.second, *finding))
        vanished[finding].push_back(pair.first);
  };
  for (const ResultPair& pair : pairs)
    settle(pair.first != nullptr ? findingsOf(before, pair.first) : Findings(),
           pair.second != nullptr ? findingsOf(after, pair.second) : Findings(), pair);
  settle(findingsOf(before, nullptr), findingsOf(after, nullptr), {});

  for (auto [from, to] :
       {std::pair(&appeared, &comparison.new_findings), std::pair(&vanished, &comparison.resolved_findings)})
    for (auto& [finding, kernels] : *from) {
      std::erase(kernels, nullptr);
      to->push_back({finding, std::move(kernels)});
    }
}

} // namespace culens
