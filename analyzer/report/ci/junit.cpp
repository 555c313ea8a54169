#include "analyzer/report/ci/ci_formats.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

/// Without figures or lines, so that a service knows the test again in the next run.
std::string testNameOf(const Breach& breach) {
  const KernelResult* result = breach.subjects.front().result;
  return result != nullptr
             ? result->kernel->alias.value_or(result->kernel->family) + " in " + breach.file.value_or("")
             : breach.file.value_or("the run");
}

std::string outcomeOf(const Breach& breach) {
  const std::string message = escapeMarkup(breach.message);
  std::string body = escapeMarkup(fmt::format("{} {}", placeText(breach.file, breach.line), extentText(breach))) +
                     "\n" + message + "\n";
  for (const RelatedLocation& related : breach.related)
    body += escapeMarkup(placeText(related.file, related.line) + ": " + related.message) + "\n";
  body += escapeMarkup(breach.remedy);
  if (breach.waiver)
    return fmt::format(R"(<skipped message="{}"/><system-out>{}</system-out>)", escapeMarkup(*breach.waiver),
                       body);
  if (breach.fails())
    return fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", escapeMarkup(breach.check), message,
                       body);
  return fmt::format("<system-out>{}</system-out>", body);
}

std::string whyOmitted(const Verdict& verdict, const std::string& check) {
  std::vector<std::string> reasons;
  for (const Omission& omission : verdict.omissions)
    if (std::ranges::count(omission.checks, check) > 0)
      reasons.push_back(omission.text());
  return "Not run, because " + join(reasons, ", and ");
}

} // namespace

std::string verdictJunit(const Comparison& comparison, const Verdict& verdict, const RepositoryPath& path_of) {
  std::string cases;
  std::map<std::string, int> times_named;
  for (const Breach& breach : verdict.breaches) {
    std::string name = breach.check + ": " + testNameOf(breach);
    // GitLab drops a test whose name it has seen.
    if (const int times = ++times_named[name]; times > 1)
      name += fmt::format(" ({})", times);
    cases +=
        fmt::format("<testcase classname=\"culens\" name=\"{}\"{}>{}</testcase>\n", escapeMarkup(name),
                    breach.file ? " file=\"" + escapeMarkup(path_of(*breach.file)) + "\"" : "", outcomeOf(breach));
  }
  std::size_t tests = verdict.breaches.size();
  auto skipped =
      std::ranges::count_if(verdict.breaches, [](const Breach& breach) { return breach.waiver.has_value(); });
  for (const auto& [check, result] : verdict.checks) {
    if (result == CheckResult::not_run) {
      cases += fmt::format("<testcase classname=\"culens\" name=\"{}\"><skipped message=\"{}\"/></testcase>\n",
                           check, escapeMarkup(whyOmitted(verdict, check)));
      ++skipped;
    } else if (std::ranges::count(verdict.breaches, check, &Breach::check) == 0) {
      cases += fmt::format("<testcase classname=\"culens\" name=\"{}\"/>\n", check);
    } else {
      continue;
    }
    ++tests;
  }
  if (verdict.has_baseline)
    cases += fmt::format("<system-out>{}</system-out>\n", escapeMarkup(join(whichRuns(comparison), " ")));
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="culens" {0}>
<testsuite name="culens" {0} skipped="{1}">
{2}</testsuite>
</testsuites>
)",
      fmt::format(R"(tests="{}" failures="{}" errors="0")", tests,
                  std::ranges::count_if(verdict.breaches, &Breach::fails)),
      skipped, cases);
}

} // namespace culens
