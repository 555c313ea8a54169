#pragma once

#include "analyzer/compare/policy.h"

namespace culens {

/// One problem, however many instantiations and architectures show it. The message speaks of the worst case.
struct Breach {
  std::string check; ///< The name of a check, or of a finding's rule.
  Severity severity{};
  std::string message;
  std::string remedy;
  OptionalText file;
  Figure line;
  std::vector<RelatedLocation> related;
  std::vector<Subject> subjects; ///< The worst first.
  const Finding* finding = nullptr;
  OptionalText waiver; ///< The reason for which it passes.

  [[nodiscard]] bool fails() const { return severity == Severity::error && !waiver; }
  [[nodiscard]] std::vector<std::string> archs() const;
  [[nodiscard]] std::vector<std::string> kernelIds() const;
};

/// A finding in the form that the reports print.
[[nodiscard]] Breach breachOf(const FindingChange& change);

/// Where some checks could not look, for one reason.
struct Omission {
  std::vector<std::string> checks;
  std::string reason; ///< Completes "because ...".
  std::string remedy;
  std::vector<Subject> subjects; ///< Empty if it holds for the whole run.
  bool asked_for = false;        ///< It is what the user chose: --no-baseline, or predictions that cannot fail.

  /// The reason, with the first kernels or units that it holds for.
  [[nodiscard]] std::string text() const;
};

/// A check has `passed` only if it looked at everything. Warnings and waived breaches do not make it `failed`.
enum class CheckResult : std::uint8_t { passed, failed, not_run };
constexpr auto namesOf(CheckResult /*tag*/) { return std::array{"passed", "failed", "not-run"}; }

struct CheckOutcome {
  std::string check; ///< The name of a check, or of a rule that can fail.
  CheckResult result{};
};

struct Verdict {
  std::vector<Breach> breaches; ///< Those that fail first, the waived last.
  std::vector<Omission> omissions;
  std::vector<CheckOutcome> checks; ///< All that are on.
  bool has_baseline = true;

  [[nodiscard]] bool passes() const { return breaches.empty() || !breaches.front().fails(); }
};

/// Without a baseline, the comparison is of the run with itself: only what needs no base can fail.
[[nodiscard]] Verdict judge(const Comparison& comparison, const Policy& policy, CodeSource& head_code,
                            bool has_baseline = true);

} // namespace culens
