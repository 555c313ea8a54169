#pragma once

#include "analyzer/compare/code_source.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/model/metrics.h"

#include <functional>
#include <map>

namespace culens {

/// By unit, the times that each of its steps took in earlier runs, oldest first.
using CostHistory = std::map<UnitName, std::map<std::pair<Phase, OptionalText>, std::vector<double>>>;

struct CompareOptions {
  /// Both or neither. They compare one architecture of the base with another of the head, which may be one run.
  OptionalText base_arch;
  OptionalText head_arch;
  /// Whether a file that the head did not analyze is known to be gone. If not, its kernels are unmeasured.
  std::function<bool(const std::string&)> is_deleted = [](const std::string&) { return false; };
  /// Whether a file that the base did not analyze is known to have been there.
  std::function<bool(const std::string&)> was_in_base = [](const std::string&) { return false; };
  /// Asked last, so that it can be read meanwhile.
  std::function<CostHistory()> history = [] { return CostHistory(); };
};

[[nodiscard]] Comparison compare(std::shared_ptr<const Assessment> base, std::shared_ptr<const Assessment> head,
                                 const CompareOptions& options, CodeSource& base_code, CodeSource& head_code);

/// Keeps the changes, and the findings, of the kernels that a person means by `query`.
void narrowToKernel(Comparison& comparison, const std::string& query);

/// The base's occupancy to hold the head's against. A block or a size of shared memory that only one side knows is
/// no change of the launch, so the head's is taken for both. Absent unless both sides have an occupancy.
[[nodiscard]] std::optional<Occupancy> occupancyBefore(const KernelResult& base, const KernelResult& head);

} // namespace culens
