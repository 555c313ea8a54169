#include "analyzer/findings/rules.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

using Lines = std::vector<const Evidence*>;

Lines evidenceOf(const KernelResult& result, EvidenceKind kind) {
  Lines lines;
  std::ranges::copy_if(result.evidence, std::back_inserter(lines),
                       [&](const Evidence* evidence) { return evidence->kind == kind; });
  return lines;
}

Site siteOf(const KernelResult& result, const Evidence& evidence) {
  return evidence.file ? Site{*evidence.file, evidence.line} : siteOf(result);
}

std::string inLoop(const Evidence& evidence) { return evidence.loop_depth > 0 ? " in a loop" : ""; }

/// An observation about the kernel, placed at the first of its lines, with all of them as related locations.
Observation atLines(Rule rule, const KernelResult& result, const Lines& lines, std::string_view what) {
  Observation observation{rule, Severity::warning, &result, siteOf(result),
                          lines.empty() ? siteOf(result) : siteOf(result, *lines.front())};
  for (const Evidence* evidence : lines)
    if (evidence->file && evidence->line)
      observation.related.push_back(
          {*evidence->file, *evidence->line, counted(evidence->instructions, what) + inLoop(*evidence)});
  return observation;
}

void observeSpills(const KernelResult& result, std::vector<Observation>& observations) {
  const Kernel& kernel = *result.kernel;
  const std::int64_t total = totalSpills(result).value_or(0);
  if (total == 0)
    return;
  const Lines lines = evidenceOf(result, EvidenceKind::spill);
  const bool in_loop = !lines.empty() && lines.front()->loop_depth > 0;
  Observation observation = atLines(Rule::register_spill, result, lines, "spill instruction");
  observation.weight = static_cast<double>(total) * (in_loop ? 100 : 1);
  if (kernel.spill_stores > 0 || kernel.spill_loads > 0) {
    observation.message =
        fmt::format("{} spills {} bytes of stores and {} of loads at {} registers{}", shortNameOf(kernel),
                    kernel.spill_stores.value_or(0), kernel.spill_loads.value_or(0), kernel.registers.value_or(0),
                    in_loop ? ", in a loop" : "");
    observation.remedy = fmt::format("Keep fewer values live at once (a smaller tile, less unrolling), or allow "
                                     "more registers: `culens tune {}` shows the trade.",
                                     kernel.id);
  } else {
    const DeviceFunction& callee = *std::ranges::max(result.callees, {}, &DeviceFunction::spill_stores);
    observation.message =
        fmt::format("{}, which {} calls without inlining, spills {} bytes of stores and {} of loads{}",
                    withoutParameters(callee.name), shortNameOf(kernel), callee.spill_stores.value_or(0),
                    callee.spill_loads.value_or(0), in_loop ? ", in a loop" : "");
    observation.remedy = "A real call saves registers on the stack. If it is on a hot path, let it be inlined.";
    // Saving registers at a function's entry is what any call costs, and is the same whoever calls.
    observation.severity = in_loop ? Severity::warning : Severity::info;
    if (!lines.empty())
      observation.subject = observation.site;
  }
  observations.push_back(std::move(observation));
}

void observeLocalMemory(const KernelResult& result, std::vector<Observation>& observations) {
  const Lines lines = evidenceOf(result, EvidenceKind::local_array);
  if (lines.empty())
    return;
  Observation observation = atLines(Rule::local_memory, result, lines, "local load");
  std::int64_t stack = result.kernel->stack_bytes.value_or(0);
  for (const DeviceFunction* callee : result.callees)
    stack = std::max(stack, callee->stack_bytes.value_or(0));
  // ptxas can still move into registers what the PTX keeps in local memory.
  if (stack == 0)
    return;
  observation.weight = static_cast<double>(stack);
  observation.message = fmt::format("{} reads an array from local memory{} ({} bytes of stack a thread)",
                                    shortNameOf(*result.kernel), inLoop(*lines.front()), stack);
  observation.remedy = "An array stays in registers only if every index is a compile-time constant: unroll the "
                       "loops over it, or move it to shared memory.";
  observations.push_back(std::move(observation));
}

void observeDoubles(const KernelResult& result, std::vector<Observation>& observations) {
  for (const Evidence* evidence : evidenceOf(result, EvidenceKind::double_math)) {
    const Site site = siteOf(result, *evidence);
    observations.push_back({Rule::double_precision, Severity::warning, &result, site, site,
                            static_cast<double>(evidence->loop_depth),
                            fmt::format("a float is widened to double for arithmetic{} in {}", inLoop(*evidence),
                                        shortNameOf(*result.kernel)),
                            "Write float literals (0.5f) and call float functions (expf). Most GPUs do doubles 32 "
                            "to 64 times slower."});
  }
}

void observeStub(const KernelResult& result, bool has_real_code, std::vector<Observation>& observations) {
  const bool traps = !evidenceOf(result, EvidenceKind::trap_only).empty();
  // A body with no room for a preprocessor test was written empty, as for a warm-up.
  const Kernel& kernel = *result.kernel;
  const bool written_empty =
      !traps && kernel.end_line && kernel.end_line <= kernel.line.value_or(0) + 2 && !has_real_code;
  if (!isStub(result) || kernel.library || written_empty)
    return;
  observations.push_back(
      {Rule::stub_kernel, has_real_code ? Severity::warning : Severity::info, &result, siteOf(result),
       siteOf(result), traps ? 1.0 : 0.0,
       fmt::format("{} {}{}", shortNameOf(*result.kernel), traps ? "is only a trap" : "is empty",
                   has_real_code ? ", though it has real code for another target" : ""),
       "Its body is compiled out, usually by a test of __CUDA_ARCH__. Make sure that the host never launches it "
       "there."});
}

struct Advisory {
  EvidenceKind kind;
  Rule rule;
  const char* consequence;
  const char* remedy;
};

constexpr std::array<Advisory, 4> advisories{{
    {EvidenceKind::recursion, Rule::recursion, "has a stack of no known size, since this function calls itself",
     "A deep call overflows the stack (cudaLimitStackSize) and ends the kernel. Use a loop, or a template of "
     "bounded depth."},
    {EvidenceKind::bounds_ignored, Rule::launch_bounds_ignored,
     "has launch bounds that ask for more than an SM holds",
     "Lower the second argument of __launch_bounds__ for this architecture; as it is, it limits no registers."},
    {EvidenceKind::wgmma_serialized, Rule::wgmma_serialized, "runs its wgmma instructions one at a time",
     "Between wgmma.fence and wgmma.wait_group, leave the accumulators alone and make no calls that are not "
     "inlined."},
    {EvidenceKind::setmaxnreg_ignored, Rule::setmaxnreg_ignored,
     "does not get the registers that setmaxnreg asks for",
     "Give the kernel __launch_bounds__(threads, 1) or __maxnreg__, and make no calls that are not inlined."},
}};

} // namespace

bool isStub(const KernelResult& result) {
  return std::ranges::any_of(result.evidence, [](const Evidence* evidence) {
    return evidence->kind == EvidenceKind::trap_only || evidence->kind == EvidenceKind::empty;
  });
}

void observeCode(const KernelResult& result, bool has_real_code, std::vector<Observation>& observations) {
  if (result.target().device_debug) {
    // Without optimization every variable is on the stack; to list that would bury the one thing to know.
    const Site unit{result.unit->name.file, 1};
    observations.push_back(
        {Rule::debug_build,
         Severity::warning,
         &result,
         {},
         unit,
         0,
         "compiled with -G, which turns device optimization off: these figures are not those of a release build",
         "Use -lineinfo in place of -G, except when stepping through kernels in a debugger."});
    return;
  }
  observeSpills(result, observations);
  observeLocalMemory(result, observations);
  observeDoubles(result, observations);
  observeStub(result, has_real_code, observations);
  for (const Advisory& advisory : advisories)
    for (const Evidence* evidence : evidenceOf(result, advisory.kind)) {
      const Site site = siteOf(result, *evidence);
      observations.push_back(
          {advisory.rule, Severity::warning, &result, site, site, 0,
           fmt::format("{} {}: {}", shortNameOf(*result.kernel), advisory.consequence, evidence->text),
           advisory.remedy});
    }
}

} // namespace culens
