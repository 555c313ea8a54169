// The list of runs, one run's summary and findings, and the trends.

#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"
#include "analyzer/support/version.h"
#include "web/api_call.h"

#include <set>

namespace culens {

BOOST_DESCRIBE_STRUCT(Totals, (),
                      (kernels, results, spilling_results, spill_bytes, code_bytes, mean_registers, mean_occupancy,
                       errors, warnings, infos, compile_ms, peak_rss_bytes, untimed_steps))

} // namespace culens

namespace culens::web {
namespace {

Json metricsJson() {
  constexpr std::array unit_names{"count", "bytes", "fraction", "milliseconds"};
  Json metrics = Json::array();
  for (const Metric& metric : allMetrics())
    metrics.push_back({{"key", metric.key},
                       {"heading", metric.heading},
                       {"unit", unit_names.at(static_cast<std::size_t>(metric.unit))},
                       {"lower_is_worse", metric.lower_is_worse},
                       {"predicted", metric.predicted}});
  return metrics;
}

bool isOnBranch(const Call& call, const CatalogEntry& run) {
  const OptionalText branch = call.url.text("branch");
  return !branch || run.info().branch == branch;
}

} // namespace

std::string routes::status(const Call& call) {
  const RunCatalog& catalog = *call.catalog;
  return dumpJson({{"culens_version", culensVersion()},
                   {"project", catalog.root.string()},
                   {"database", catalog.database.string()},
                   {"revision", catalog.revision},
                   {"runs", catalog.runs.size()},
                   {"latest", catalog.runs.empty() ? Json() : runJson(catalog.runs.front())},
                   {"metrics", metricsJson()}});
}

std::string routes::runs(const Call& call) {
  std::vector<const CatalogEntry*> shown;
  for (const CatalogEntry& run : call.catalog->runs)
    if (isOnBranch(call, run))
      shown.push_back(&run);
  return call.paged({}, shown.size(), [&](std::size_t index) { return runJson(*shown[index]); });
}

std::string routes::run(const Call& call) {
  const CatalogEntry& entry = call.run();
  const std::string summary = call.remembered(entry, [&] {
    const auto assessment = call.store.assessment(entry);
    const RunTotals totals = totalsOf(*assessment);
    std::set<std::string> toolkits;
    for (const Unit& unit : assessment->run->units)
      if (unit.facts->outcome.toolkit_version)
        toolkits.insert(*unit.facts->outcome.toolkit_version);
    Json archs = Json::array();
    for (const std::string& arch : archsOf(*assessment))
      archs.push_back({{"arch", arch}, {"totals", toJson(totals.by_arch.at(arch))}});
    return dumpJson({{"toolkits", toolkits}, {"totals", toJson(totals.all)}, {"archs", archs}});
  });
  const std::optional<RunChoice> base = call.baseOf(entry);
  Json json{{"run", runJson(entry)},
            {"previous", base ? runJson(*call.catalog->find(base->id)) : Json()},
            {"previous_because", base ? Json(base->reason) : Json()}};
  json.update(Json::parse(summary));
  return dumpJson(json);
}

std::string routes::findings(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  const std::string severity = call.url.choice("severity", {"any", "error", "warning", "info"});
  const OptionalText rule = call.url.text("rule");
  std::vector<const Finding*> shown;
  Json rules = Json::array();
  std::map<std::string_view, std::size_t> positions;
  for (const Finding& finding : assessment->findings) {
    const auto [position, is_new] = positions.try_emplace(finding.rule, rules.size());
    if (is_new)
      rules.push_back({{"rule", finding.rule}, {"severity", toJson(finding.severity)}, {"findings", 0}});
    ++rules[position->second]["findings"].get_ref<Json::number_integer_t&>();
    if ((severity == "any" || severity == nameOf(finding.severity)) && (!rule || finding.rule == *rule))
      shown.push_back(&finding);
  }
  return call.paged({{"rules", rules}}, shown.size(), [&](std::size_t index) { return toJson(*shown[index]); });
}

std::string routes::history(const Call& call) {
  const OptionalText arch = call.arch();
  std::vector<const CatalogEntry*> shown;
  std::vector<std::string> branches;
  std::vector<const CatalogEntry*> ordered = call.catalog->inHistoryOrder();
  std::ranges::reverse(ordered);
  for (const CatalogEntry* run : ordered) {
    if (const OptionalText& branch = run->info().branch; branch && std::ranges::count(branches, *branch) == 0)
      branches.push_back(*branch);
    if (isOnBranch(call, *run))
      shown.push_back(run);
  }

  const OptionalText like = call.url.text("like");
  const std::vector<std::int64_t> trend = call.catalog->trendOf(like ? &call.run(*like) : nullptr, !arch);
  int pending = 0;
  std::set<std::string, decltype(&archBefore)> archs(archBefore);
  std::string page = call.paged({{"branches", branches}}, shown.size(), [&](std::size_t index) {
    const CatalogEntry& run = *shown[index];
    Json item{{"previous", previousJson(*call.catalog, run)},
              {"in_trend", std::ranges::count(trend, run.info().id) > 0},
              {"totals", nullptr}};
    const auto totals = call.store.totalsIfReady(run);
    pending += totals ? 0 : 1;
    if (totals && *totals) {
      for (const auto& [name, of_arch] : (*totals)->by_arch) {
        archs.insert(name);
        if (name == arch)
          item["totals"] = toJson(of_arch);
      }
      if (!arch)
        item["totals"] = toJson((*totals)->all);
    }
    item["run"] = runJson(run);
    return item;
  });
  return withMember(withMember(std::move(page), "archs", dumpJson(archs)), "pending", std::to_string(pending));
}

} // namespace culens::web
