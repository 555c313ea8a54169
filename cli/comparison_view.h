#pragma once

#include "analyzer/report/json/comparison_json.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {

/// The two runs of a comparison, and why they were chosen. Cached units have the costs from when they were
/// compiled.
struct ComparedRuns {
  std::shared_ptr<const Assessment> base;
  std::shared_ptr<const Assessment> head;
  RunChoice base_choice;
  RunChoice head_choice;

  [[nodiscard]] Comparison withChoices(Comparison comparison) const;
};

/// Reads two RUNs at once. The base is chosen to fit the head; without a name it is the head itself.
[[nodiscard]] ComparedRuns readBoth(StoreOption& store, const OptionalText& base, const std::string& head);

/// How `diff` and `check` print a comparison.
struct ComparisonView {
  Output output;
  std::vector<Output> others;
  std::optional<CodeForm> code;
  Figure limit;
  bool all = false;

  void declare(Options& options);
  void print(Engine& engine, const Comparison& comparison, const Verdict& verdict) const;
};

} // namespace culens
