#pragma once

// What a rule is given, and what it gives back.

#include "analyzer/findings/rule_table.h"
#include "analyzer/model/assessment.h"
#include "analyzer/model/settings.h"

#include <functional>
#include <ranges>

namespace culens {

struct Site {
  std::string file;
  Figure line;
  auto operator<=>(const Site&) const = default;
};

/// A rule's verdict on one kernel for one architecture. Those with the same rule and `subject` become one finding.
struct Observation {
  const KernelResult* result = nullptr;
  Site site;
  std::string message;
  std::string remedy;
  double weight = 0;                ///< Among observations of one severity, the heaviest speaks for the finding.
  std::optional<Severity> severity; ///< If it is not the rule's usual one.
  std::optional<Site> subject;      ///< If it is not `site`.
  std::vector<RelatedLocation> related;
  Rule rule{}; ///< Set by `RuleContext::report`.
};

/// The opt-ins that may apply to a kernel.
using OptIns = std::vector<const SharedOptIn*>;
using OptInLookup = std::function<OptIns(const KernelResult&)>;
[[nodiscard]] OptInLookup findOptIns(const Run& run);

/// One rule's view of a run whose kernels have their occupancy.
class RuleContext {
public:
  RuleContext(Rule rule, const Assessment& assessed, const Settings& configured, const OptInLookup& lookup,
              std::vector<Observation>& observations)
      : assessment(assessed), settings(configured), opt_ins_of(lookup), rule_(rule), observations_(observations) {}

  /// The kernels that were not compiled with -G. Without optimization every variable is on the stack, and to list
  /// that would bury the one thing to know.
  [[nodiscard]] auto optimizedKernels() const {
    return std::views::filter(assessment.kernels,
                              [](const KernelResult& result) { return !result.target().device_debug; });
  }
  void report(Observation observation);

  const Assessment& assessment;
  const Settings& settings;
  const OptInLookup& opt_ins_of;

private:
  Rule rule_;
  std::vector<Observation>& observations_;
};

/// The user's line that stands for a kernel: its definition, or what brings a library's kernel in.
[[nodiscard]] Site siteOf(const KernelResult& result);
/// Whether the file belongs to the library that the kernel comes from: it lies nearer to the kernel's definition
/// than to the user's line.
[[nodiscard]] bool isLibrarysFile(const Kernel& kernel, std::string_view file);
/// The kernel's name for a message, cut short if it is long.
[[nodiscard]] std::string shortNameOf(const Kernel& kernel);
/// The shortest name that tells the kernel from the others in its run. It also works as a kernel pattern.
[[nodiscard]] std::string shortNameOf(const KernelResult& result);

[[nodiscard]] bool isStub(const KernelResult& result);
/// Whether `culens tune` has register caps to try on it.
[[nodiscard]] bool canBeTuned(const KernelResult& result);

} // namespace culens
