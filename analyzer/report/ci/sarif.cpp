#include "analyzer/report/ci/ci_formats.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/support/text.h"
#include "analyzer/support/uri.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

/// Even in plain text, `{0}` is a placeholder and `[a](b)` a link.
Json messageOf(std::string text) {
  for (const auto& [from, to] : {std::pair("{", "{{"), std::pair("}", "}}"), std::pair("](", "] (")})
    text = replaceAll(text, from, to);
  return {{"text", text}};
}

Json notificationOf(const Omission& omission) {
  return {{"level", omission.asked_for ? "note" : "warning"},
          {"message", messageOf(fmt::format("Not run, because {}: {}. {}", omission.text(),
                                            join(omission.checks, ", "), omission.remedy))}};
}

Json ruleOf(const Breach& breach) {
  const auto check = enumNamed<Check>(breach.check);
  const Json meaning =
      messageOf(check ? std::string(factsOf(*check).meaning) : replaceAll(breach.check, "-", " "));
  return {{"id", breach.check},
          {"shortDescription", meaning},
          {"fullDescription", meaning},
          {"help", messageOf(check ? std::string(factsOf(*check).remedy) : breach.remedy)}};
}

class SarifWriter {
public:
  SarifWriter(const Run& head, const RepositoryPath& path_of) : head_(head), path_of_(path_of) {}

  void add(const Breach& breach, bool is_new) {
    const auto [rule, is_first] = rule_indexes_.try_emplace(breach.check, rules_.size());
    if (is_first)
      rules_.push_back(ruleOf(breach));
    const std::string extent = extentText(breach);
    // GitHub shows no result without a place.
    const std::string file =
        breach.file.value_or(head_.units.empty() ? "culens.toml" : head_.units.front().name.file);

    JsonObject result;
    result.add("ruleId", breach.check).add("ruleIndex", rule->second);
    // GitHub ignores `suppressions`, and would fail the pull request on a waived error.
    result.add("level", breach.severity == Severity::info || breach.waiver ? "note" : nameOf(breach.severity));
    result.add("message",
               messageOf(fmt::format("{}{}. {}", breach.message, extent.empty() ? "" : " (" + extent + ")",
                                     breach.waiver ? "Waived: " + *breach.waiver : breach.remedy)));
    result.add("locations", Json::array({locationOf(file, breach.line)}));
    int id = 0;
    result.add("relatedLocations", jsonList(breach.related, [&](const RelatedLocation& related) {
                 Json location = locationOf(related.file, related.line);
                 location["id"] = id++;
                 location["message"] = messageOf(related.message);
                 return location;
               }));
    result.add("baselineState", is_new ? "new" : "unchanged");
    if (breach.waiver)
      result.add("suppressions", Json::array({{{"kind", "external"}, {"justification", *breach.waiver}}}));
    result.add("properties", JsonObject().add("archs", breach.archs()).add("kernels", breach.kernelIds()).take());
    results_.push_back(result.take());
  }

  [[nodiscard]] std::string finish(const Comparison& comparison, const Verdict& verdict) {
    Json run;
    run["tool"]["driver"] = {{"name", "culens"}, {"version", head_.info.culens_version}, {"rules", rules_}};
    run["invocations"][0] = {{"executionSuccessful", true},
                             {"toolExecutionNotifications", jsonList(verdict.omissions, notificationOf)}};
    for (const auto& [check, result] : verdict.checks)
      run["properties"]["checks"][check] = nameOf(result);
    if (verdict.has_baseline)
      run["properties"]["compared"] = join(whichRuns(comparison), " ");
    run["results"] = std::move(results_);
    JsonObject log;
    log.add("$schema",
            "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    return dumpJson(log.add("version", "2.1.0").add("runs", Json::array({std::move(run)})).take(), 1) + "\n";
  }

private:
  [[nodiscard]] Json locationOf(const std::string& file, Figure line) const {
    const std::string path = path_of_(file);
    Json location;
    Json& artifact = location["physicalLocation"]["artifactLocation"];
    artifact["uri"] = (path.starts_with('/') ? "file://" : "") + percentEncoded(path);
    if (!path.starts_with('/'))
      artifact["uriBaseId"] = "%SRCROOT%";
    location["physicalLocation"]["region"]["startLine"] = std::max<std::int64_t>(line.value_or(1), 1);
    return location;
  }

  const Run& head_;
  const RepositoryPath& path_of_;
  std::map<std::string, std::size_t> rule_indexes_;
  Json rules_ = Json::array();
  Json results_ = Json::array();
};

} // namespace

std::string verdictSarif(const Comparison& comparison, const Verdict& verdict, const RepositoryPath& path_of) {
  SarifWriter writer(*comparison.head->run, path_of);
  std::set<const Finding*> fresh;
  for (const FindingChange& change : comparison.new_findings)
    fresh.insert(change.finding);
  const auto is_new = [&](const Finding* finding) {
    return finding == nullptr || fresh.contains(finding) || !verdict.has_baseline;
  };
  std::set<const Finding*> told;
  for (const Breach& breach : verdict.breaches) {
    writer.add(breach, is_new(breach.finding));
    told.insert(breach.finding);
  }
  // A service closes the alert of a finding that it is not told of again.
  for (const Finding& finding : comparison.head->findings)
    if (!told.contains(&finding))
      writer.add(breachOf({&finding}), is_new(&finding));
  return writer.finish(comparison, verdict);
}

} // namespace culens
