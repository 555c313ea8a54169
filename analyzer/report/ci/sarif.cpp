#include "analyzer/report/ci/ci_formats.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/json/json_text.h"
#include "analyzer/support/text.h"
#include "analyzer/support/uri.h"

#include <algorithm>
#include <cctype>

namespace culens {
namespace {

/// Even in plain text, `{0}` is a placeholder and `[a](b)` a link.
std::string messageOf(std::string text) {
  for (const auto& [from, to] : {std::pair("{", "{{"), std::pair("}", "}}"), std::pair("](", "] (")})
    text = replaceAll(text, from, to);
  return JsonObject().add("text", text).take();
}

std::string placeOf(const std::string& file, Figure line) {
  JsonObject artifact;
  artifact.add("uri", (file.starts_with('/') ? "file://" : "") + percentEncoded(file));
  if (!file.starts_with('/'))
    artifact.add("uriBaseId", "%SRCROOT%");
  return JsonObject()
      .addJson("artifactLocation", artifact.take())
      .addJson("region", JsonObject().add("startLine", std::max<std::int64_t>(line.value_or(1), 1)).take())
      .take();
}

class SarifWriter {
public:
  SarifWriter(const Run& head, const RepositoryPath& path_of) : head_(head), path_of_(path_of) {}

  void add(const Breach& breach, bool is_new) {
    const auto rule = std::ranges::find(rules_, breach.check, &RuleEntry::id) - rules_.begin();
    if (rule == std::ssize(rules_))
      rules_.push_back({breach.check, breach.remedy});
    const std::string extent = extentText(breach);
    // GitHub shows no result without a place.
    const std::string file =
        breach.file.value_or(head_.units.empty() ? "culens.toml" : head_.units.front().name.file);

    JsonObject result;
    result.add("ruleId", breach.check).add("ruleIndex", rule);
    // GitHub ignores `suppressions`, and would fail the pull request on a waived error.
    result.add("level", breach.severity == Severity::info || breach.waiver ? "note" : nameOf(breach.severity));
    result.addJson("message",
                   messageOf(fmt::format("{}{}. {}", breach.message, extent.empty() ? "" : " (" + extent + ")",
                                         breach.waiver ? "Waived: " + *breach.waiver : breach.remedy)));
    result.addJson("locations",
                   "[" + JsonObject().addJson("physicalLocation", placeOf(path_of_(file), breach.line)).take() +
                       "]");
    int id = 0;
    result.addJson("relatedLocations", jsonList(breach.related, [&](const RelatedLocation& related) {
                     return JsonObject()
                         .add("id", id++)
                         .addJson("physicalLocation", placeOf(path_of_(related.file), related.line))
                         .addJson("message", messageOf(related.message))
                         .take();
                   }));
    result.add("baselineState", is_new ? "new" : "unchanged");
    if (breach.waiver)
      result.addJson("suppressions",
                     "[" + JsonObject().add("kind", "external").add("justification", *breach.waiver).take() + "]");
    result.addJson("properties",
                   JsonObject().add("archs", breach.archs()).add("kernels", breach.kernelIds()).take());
    results_.push_back(result.take());
  }

  [[nodiscard]] std::string finish(const Verdict& verdict) const {
    const auto rule_json = [](const RuleEntry& rule) {
      const auto check = enumNamed<Check>(rule.id);
      const std::string meaning = check ? std::string(factsOf(*check).meaning) : replaceAll(rule.id, "-", " ");
      const std::string help = check ? std::string(factsOf(*check).remedy) : rule.remedy;
      return JsonObject()
          .add("id", rule.id)
          .addJson("shortDescription", messageOf(meaning))
          .addJson("fullDescription", messageOf(meaning))
          .addJson("help", messageOf(help))
          .take();
    };
    JsonObject driver;
    driver.add("name", "culens")
        .add("version", head_.info.culens_version)
        .addJson("rules", jsonList(rules_, rule_json, Layout::lines));
    JsonObject run(Layout::lines);
    run.addJson("tool", JsonObject().addJson("driver", driver.take()).take());
    const auto notification_json = [](const Omission& omission) {
      return JsonObject()
          .add("level", omission.asked_for ? "note" : "warning")
          .addJson("message", messageOf(fmt::format("Not run, because {}: {}. {}", omission.text(),
                                                    join(omission.checks, ", "), omission.remedy)))
          .take();
    };
    run.addJson("invocations",
                "[" +
                    JsonObject()
                        .add("executionSuccessful", true)
                        .addJson("toolExecutionNotifications", jsonList(verdict.omissions, notification_json))
                        .take() +
                    "]");
    JsonObject checks;
    for (const auto& [check, result] : verdict.checks)
      checks.add(check, result);
    run.addJson("properties", JsonObject().addJson("checks", checks.take()).take());
    run.addJson("results", jsonList(results_, std::identity(), Layout::lines));
    return JsonObject(Layout::lines)
        .add("$schema",
             "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json")
        .add("version", "2.1.0")
        .addJson("runs", "[" + run.take() + "]")
        .take()
        .append("\n");
  }

private:
  struct RuleEntry {
    std::string id;
    std::string remedy;
  };

  const Run& head_;
  const RepositoryPath& path_of_;
  std::vector<RuleEntry> rules_;
  std::vector<std::string> results_;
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
  return writer.finish(verdict);
}

} // namespace culens
