#include "analyzer/analysis/early_listing.h"

#include "analyzer/extract/kernel_code.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/formats/binary/cubin.h"
#include "analyzer/support/error.h"

#include <algorithm>

namespace culens {
namespace {

void listCubinOf(Compilation& compilation, int ptxas) try {
  // A cubin that came from the cache most likely has its predictions there too.
  if (compilation.result(ptxas).status != Status::ok || !compilation.result(ptxas).sample)
    return;
  std::string bytes = readFile(compilation.plan.step(ptxas).product.value_or(""));
  const Cubin cubin = parseCubin(bytes);
  const auto does_work = [](const auto& entry) { return entry.second.is_kernel && !entry.second.stub; };
  if (cubin.device_debug || std::ranges::none_of(cubin.functions, does_work))
    return;
  CompileContext& context = compilation.context;
  Disassembler disassembler = disassemblerFor(compilation.invocation.compiler);
  disassembler.limits = context.limits();
  disassembler.listings = &context.listings;
  CubinCode(std::move(bytes), disassembler, FileNamer(context.root, context.root)).sharedListing();
} catch (const Error&) { // NOLINT(bugprone-empty-catch): predicting tries again, and then reports the cause.
}

} // namespace

std::optional<Scheduler::TaskId> scheduleListing(Compilation& compilation, Scheduler& scheduler,
                                                 const std::vector<Scheduler::TaskId>& steps) {
  const PlannedTarget* best = nullptr;
  // Relocatable code is predicted after the link.
  for (const PlannedTarget& target : compilation.plan.targets)
    if (target.ptxas && !target.relocatable && (best == nullptr || isBetterToPredict(target.arch, best->arch)))
      best = &target;
  if (best == nullptr || std::cmp_greater_equal(*best->ptxas, steps.size()))
    return std::nullopt;
  return scheduler.add({.run = [&compilation, ptxas = *best->ptxas] { listCubinOf(compilation, ptxas); }},
                       {steps[static_cast<std::size_t>(*best->ptxas)]});
}

} // namespace culens
