#pragma once

#include "analyzer/compare/verdict.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// A commit, and what it changed from the one before it in the range.
struct HistoryEntry {
  RunInfo run;
  std::string subject;
  bool recorded_before = false;
  std::int64_t failed_units = 0;
  const Comparison* comparison = nullptr; ///< Null for the first.
};

[[nodiscard]] std::string historyEntryText(const HistoryEntry& entry, std::size_t limit, Terminal terminal);
[[nodiscard]] std::string historyEntryJson(const HistoryEntry& entry);
[[nodiscard]] std::string historyJson(const std::vector<std::string>& entries);

} // namespace culens
