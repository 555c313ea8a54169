#pragma once

#include "analyzer/report/json/comparison_json.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {

/// Two RUNs at once. Cached units have the costs from when they were compiled.
[[nodiscard]] std::pair<std::shared_ptr<const Assessment>, std::shared_ptr<const Assessment>>
assessBoth(StoreOption& store, const std::string& base, const std::string& head);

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
