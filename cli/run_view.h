#pragma once

#include "analyzer/query/selection.h"
#include "cli/output.h"

namespace culens {

/// How `analyze` and `report` print a run.
struct RunView {
  Output output;
  KernelFilter filter;
  std::string order = "worst";
  Figure limit;
  bool all = false;
  bool expand = false;
  bool explain = false;

  void declare(Options& options);
  [[nodiscard]] std::size_t rowLimit(std::size_t usual) const;
  /// `preface` goes before the run in text.
  void print(Assessment assessment, const std::string& preface = "") const;
};

} // namespace culens
