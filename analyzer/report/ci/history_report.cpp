#include "analyzer/report/ci/history_report.h"

#include "analyzer/compare/change_class.h"
#include "analyzer/report/ci/change_table.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {

std::string historyEntryText(const HistoryEntry& entry, std::size_t limit, Terminal terminal) {
  const RunInfo& run = entry.run;
  Page page(terminal);
  page.line({{run.commit.value_or("").substr(0, 7) + " ", Tone::notice}, {entry.subject, Tone::strong}});
  page.line({{fmt::format("  run {}{}, {}: {}", run.id, entry.recorded_before ? " (recorded before)" : "",
                          run.started_at.substr(0, run.started_at.find('T')),
                          entry.comparison != nullptr ? countChanges(*entry.comparison).text() : "the start"),
              Tone::faint},
             {entry.failed_units > 0 ? fmt::format("; {} failed", counted(entry.failed_units, "unit")) : "",
              Tone::error}});
  if (entry.comparison == nullptr || entry.comparison->changes.empty())
    return page.text();
  std::vector<const KernelChange*> changes;
  changes.reserve(entry.comparison->changes.size());
  for (const KernelChange& change : entry.comparison->changes)
    changes.push_back(&change);
  std::ranges::stable_partition(changes, [](const KernelChange* change) { return matters(*change); });
  OutlineSection table;
  fillChangeTable(table, changes, limit != SIZE_MAX);
  writeEntries(page, table, limit);
  page.gap();
  return page.text();
}

std::string historyEntryJson(const HistoryEntry& entry) {
  const Comparison* comparison = entry.comparison;
  JsonObject json;
  json.add("commit", entry.run.commit).add("subject", entry.subject).add("run", entry.run.id);
  json.add("recorded_before", entry.recorded_before).add("failed_units", entry.failed_units);
  json.add("unchanged", comparison != nullptr ? Figure(comparison->unchanged) : std::nullopt);
  const auto change_json = [](const KernelChange& change) { return Json::parse(changeJson(change)); };
  return dumpJson(
      json.add("changes", comparison != nullptr ? jsonList(comparison->changes, change_json) : Json::array())
          .take());
}

std::string historyJson(const std::vector<std::string>& entries) {
  return JsonDocument()
      .add("format_version", comparison_format_version)
      .addLines("commits", entries, [](const std::string& entry) { return Json::parse(entry); })
      .take();
}

} // namespace culens
