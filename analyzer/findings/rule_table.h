#pragma once

// The rules. Each is one row here and one file in rules/.

#include "analyzer/model/run.h"

namespace culens {

// The columns: the enumerator, the name, the usual severity, what the rule needs, the page of the manual that has
// a section of that name, and the function in the rule's file. Findings of one severity are listed in this order.
// clang-format off
#define CULENS_RULES(ROW) \
  ROW(launch_will_fail,      "launch-will-fail",      error,   source,  "findings.md", checkLaunchWillFail) \
  ROW(misaligned_access,     "misaligned-access",     error,   code,    "predictions.md", checkMisalignedAccess) \
  ROW(shared_out_of_bounds,  "shared-out-of-bounds",  error,   code,    "predictions.md", checkSharedOutOfBounds) \
  ROW(register_spill,        "register-spill",        warning, figures, "findings.md", checkRegisterSpill) \
  ROW(bank_conflict,         "bank-conflict",         warning, code,    "predictions.md", checkBankConflict) \
  ROW(uncoalesced_access,    "uncoalesced-access",    warning, code,    "predictions.md", checkUncoalescedAccess) \
  ROW(local_memory,          "local-memory",          warning, code,    "findings.md", checkLocalMemory) \
  ROW(recursion,             "recursion",             warning, code,    "findings.md", checkRecursion) \
  ROW(occupancy_cliff,       "occupancy-cliff",       info,    source,  "findings.md", checkOccupancyCliff) \
  ROW(low_occupancy,         "low-occupancy",         info,    figures, "findings.md", checkLowOccupancy) \
  ROW(partial_warp,          "partial-warp",          warning, source,  "findings.md", checkPartialWarp) \
  ROW(double_precision,      "double-precision",      warning, code,    "findings.md", checkDoublePrecision) \
  ROW(stub_kernel,           "stub-kernel",           warning, code,    "findings.md", checkStubKernel) \
  ROW(debug_build,           "debug-build",           warning, figures, "findings.md", checkDebugBuild) \
  ROW(launch_bounds_ignored, "launch-bounds-ignored", warning, figures, "findings.md", checkLaunchBoundsIgnored) \
  ROW(wgmma_serialized,      "wgmma-serialized",      warning, figures, "findings.md", checkWgmmaSerialized) \
  ROW(setmaxnreg_ignored,    "setmaxnreg-ignored",    warning, figures, "findings.md", checkSetmaxnregIgnored) \
  ROW(unsupported_gpu,       "unsupported-gpu",       error,   figures, "findings.md", checkUnsupportedGpu)
// clang-format on

/// What a rule reads: what ptxas printed, the kernels' instructions, or the launches in the host code.
enum class RuleNeeds : std::uint8_t { figures, code, source };

class RuleContext;

struct RuleInfo {
  const char* name;
  Severity severity;
  RuleNeeds needs;
  const char* manual; ///< Such as `findings.md#recursion`.
  void (*check)(RuleContext&);
};

#define CULENS_ENUMERATOR(id, ...) id,
#define CULENS_NAME(id, name, ...) name,
#define CULENS_CHECK(id, name, severity, needs, page, check) void check(RuleContext& context);
enum class Rule : std::uint8_t { CULENS_RULES(CULENS_ENUMERATOR) };
constexpr auto namesOf(Rule /*tag*/) { return std::array{CULENS_RULES(CULENS_NAME)}; }
CULENS_RULES(CULENS_CHECK)
#undef CULENS_ENUMERATOR
#undef CULENS_NAME
#undef CULENS_CHECK

[[nodiscard]] const RuleInfo& infoOf(Rule rule);

/// Why the rule could not look at all of the unit, so that having no finding there proves nothing. Absent if it
/// could.
[[nodiscard]] OptionalText whyNotRun(Rule rule, const Unit& unit);

} // namespace culens
