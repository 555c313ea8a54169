#pragma once

// For the checks.

#include "analyzer/compare/verdict.h"

#include <map>

namespace culens {

/// Takes what the checks find, one subject at a time and the worst first; applies levels and waivers, and groups.
class BreachLog {
public:
  explicit BreachLog(const Policy& policy) : policy_(policy) {}

  /// Absent if the check is off.
  [[nodiscard]] std::optional<Severity> severityOf(std::string_view check, std::optional<Severity> usual) const;
  [[nodiscard]] std::optional<Severity> severityOf(Check check) const;

  /// Breaches of one check with the same `group` become one. `former` is the kernel before a rename. What is left
  /// out of `breach` is filled in from the check and the subject.
  void add(Check check, const Subject& subject, const std::string& group, Breach breach,
           const KernelResult* former = nullptr);
  void addNamed(const Subject& subject, const std::string& group, Breach breach,
                const KernelResult* former = nullptr);

  /// Whether a check, or a rule as a check, takes part in the verdict.
  [[nodiscard]] bool isOn(const std::string& check) const;
  /// Those with one reason become one. Checks that are off are dropped from it.
  void omit(Omission omission);
  [[nodiscard]] const std::vector<Omission>& omissions() const { return omissions_; }

  [[nodiscard]] bool used(const Waiver& waiver) const { return used_.contains(&waiver); }
  [[nodiscard]] std::vector<Breach> take();

private:
  const Policy& policy_;
  std::vector<Breach> breaches_;
  std::map<std::tuple<std::string, std::string, Severity, const Waiver*>, std::size_t> positions_;
  std::set<const Waiver*> used_;
  std::vector<Omission> omissions_;
};

/// The same for all instantiations and architectures of a kernel.
[[nodiscard]] std::string templateOf(const KernelResult& result);

/// The same for one line's access in all of those.
[[nodiscard]] std::string groupOfAccess(const KernelResult& result, const Access& access);

/// Whether the spills of the kernel and of all its callees were read.
[[nodiscard]] bool hasAllSpills(const KernelResult& result);

[[nodiscard]] std::vector<std::string> namesOfChecks(std::initializer_list<Check> checks);
/// A sentence on how to get a baseline that was made like the head. `options` go to `culens history`.
[[nodiscard]] std::string baselineRemedy(const Comparison& comparison, const std::string& options = "");

/// A sentence on how to check the project as it is now, or else this very run.
[[nodiscard]] std::string currentRunRemedy(const RunInfo& head);
/// "a.cu, b.cu, c.cu and 2 more".
[[nodiscard]] std::string someOf(const std::vector<std::string>& names);

/// " (assuming grid = 528, n = 4096)".
[[nodiscard]] std::string assumingText(const Prediction& prediction);
inline constexpr const char* with_all_predictions = R"(with predictions = "all" under [analyze] in culens.toml)";

void findOmissions(const Comparison& comparison, const Policy& policy, bool has_baseline, BreachLog& log);
/// Names the rules on predictions as not run for the kernels that have none.
void findUnpredicted(const Assessment& head, const Policy& policy, BreachLog& log);
void checkAccesses(const Comparison& comparison, const Policy& policy, BreachLog& log);
void checkBudgets(const Assessment& head, const Policy& policy, CodeSource& code, BreachLog& log);

} // namespace culens
