#include "analyzer/compare/checks/breach_log.h"

#include "analyzer/findings/rules.h"
#include "analyzer/model/arch.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {

std::optional<Severity> BreachLog::severityOf(std::string_view check, std::optional<Severity> usual) const {
  if (policy_.warn_on.contains(check))
    return Severity::warning;
  return policy_.fail_on.contains(check) ? Severity::error : usual;
}

std::optional<Severity> BreachLog::severityOf(Check check) const {
  const bool has_limit = (check == Check::code_grew && policy_.max_code_growth) ||
                         (check == Check::time_grew && policy_.max_time_growth) ||
                         (check == Check::memory_grew && policy_.max_memory_growth);
  return severityOf(nameOf(check), has_limit ? Severity::error : factsOf(check).severity);
}

void BreachLog::add(Check check, const Subject& subject, const std::string& group, Breach breach,
                    const KernelResult* former) {
  const std::optional<Severity> severity = severityOf(check);
  if (!severity)
    return;
  breach.check = nameOf(check);
  breach.severity = std::max(breach.severity, *severity);
  if (breach.remedy.empty())
    breach.remedy = factsOf(check).remedy;
  addNamed(subject, group, std::move(breach), former);
}

void BreachLog::addNamed(const Subject& subject, const std::string& group, Breach breach,
                         const KernelResult* former) {
  const Waiver* waiver = nullptr;
  for (const Waiver& candidate : policy_.waivers)
    if (std::ranges::count(candidate.checks, breach.check) > 0 &&
        (candidate.scope.covers(subject) || (former != nullptr && candidate.scope.covers({former})))) {
      waiver = waiver != nullptr ? waiver : &candidate;
      used_.insert(&candidate);
    }

  const auto [entry, is_new] =
      positions_.try_emplace({breach.check, group, breach.severity, waiver}, breaches_.size());
  if (is_new) {
    if (!breach.file && subject.result != nullptr) {
      const Site site = siteOf(*subject.result);
      breach.file = site.file;
      breach.line = site.line;
    } else if (!breach.file && subject.unit != nullptr) {
      breach.file = subject.unit->name.file;
    }
    if (const auto at = breach.remedy.find("KERNEL`"); at != std::string::npos && subject.result != nullptr)
      breach.remedy.replace(at, std::string_view("KERNEL").size(), subject.result->kernel->id);
    if (waiver != nullptr)
      breach.waiver = waiver->reason;
    breaches_.push_back(std::move(breach));
  }
  breaches_[entry->second].subjects.push_back(subject);
}

bool BreachLog::isOn(const std::string& check) const {
  if (const auto known = enumNamed<Check>(check))
    return severityOf(*known).has_value();
  const Rule rule = *enumNamed<Rule>(check);
  const auto level = policy_.rule_levels.find(check);
  const bool is_error =
      (level != policy_.rule_levels.end() ? level->second : infoOf(rule).severity) == Severity::error;
  return (rule != Rule::unsupported_gpu || policy_.names_gpus) && (is_error || severityOf(check, std::nullopt));
}

void BreachLog::omit(Omission omission) {
  std::erase_if(omission.checks, [&](const std::string& check) { return !isOn(check); });
  std::erase_if(omission.subjects, [](const Subject& subject) { return !subject.result && !subject.unit; });
  if (omission.checks.empty())
    return;
  const auto same = std::ranges::find(omissions_, omission.reason, &Omission::reason);
  if (same == omissions_.end()) {
    omissions_.push_back(std::move(omission));
    return;
  }
  for (std::string& check : omission.checks)
    if (std::ranges::count(same->checks, check) == 0)
      same->checks.push_back(std::move(check));
  same->subjects.insert(same->subjects.end(), omission.subjects.begin(), omission.subjects.end());
}

std::string someOf(const std::vector<std::string>& names) {
  const auto named = std::min<std::ptrdiff_t>(std::ssize(names), 3);
  return join({names.begin(), names.begin() + named}, ", ") +
         (std::ssize(names) > named ? fmt::format(" and {} more", std::ssize(names) - named) : "");
}

std::string Omission::text() const {
  // Where whole units are named, their kernels would only repeat them.
  const bool by_unit =
      std::ranges::any_of(subjects, [](const Subject& subject) { return subject.unit != nullptr; });
  std::set<std::string> seen;
  std::vector<std::string> names;
  for (const Subject& subject : subjects) {
    std::string name = subject.unit != nullptr ? subject.unit->name.display()
                       : by_unit               ? subject.result->unit->name.display()
                                               : shortNameOf(*subject.result);
    if (seen.insert(name).second)
      names.push_back(std::move(name));
  }
  return names.empty() ? reason : fmt::format("{} ({})", reason, someOf(names));
}

bool hasAllSpills(const KernelResult& result) {
  return totalSpills(result) && std::ranges::all_of(result.callees, [](const DeviceFunction* callee) {
           return callee->spill_stores && callee->spill_loads;
         });
}

std::vector<Breach> BreachLog::take() {
  std::ranges::stable_sort(
      breaches_, {}, [](const Breach& breach) { return std::pair(breach.waiver.has_value(), breach.severity); });
  return std::move(breaches_);
}

std::string templateOf(const KernelResult& result) {
  return result.kernel->family + '\0' + result.kernel->file.value_or(result.unit->name.file);
}

Breach breachOf(const FindingChange& change) {
  const Finding& finding = *change.finding;
  Breach breach{finding.rule, finding.severity, finding.message, finding.remedy,
                finding.file, finding.line,     finding.related, {},
                &finding};
  for (const KernelResult* result : change.kernels)
    breach.subjects.push_back({result});
  return breach;
}

std::vector<std::string> Breach::archs() const {
  std::set<std::string> distinct;
  if (finding != nullptr && (subjects.empty() || subjects.front().result == nullptr ||
                             std::ranges::count(finding->archs, subjects.front().result->kernel->arch) == 0))
    return finding->archs;
  for (const Subject& subject : subjects)
    if (subject.result != nullptr || subject.arch)
      distinct.insert(subject.result != nullptr ? subject.result->kernel->arch : *subject.arch);
  std::vector<std::string> names(distinct.begin(), distinct.end());
  std::ranges::sort(names, archBefore);
  return names;
}

std::vector<std::string> Breach::kernelIds() const {
  if (finding != nullptr && subjects.empty())
    return finding->kernels;
  std::set<std::string_view> seen;
  std::vector<std::string> ids;
  for (const Subject& subject : subjects)
    if (subject.result != nullptr && seen.insert(subject.result->kernel->id).second)
      ids.push_back(subject.result->kernel->id);
  return ids;
}

} // namespace culens
