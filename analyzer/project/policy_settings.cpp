#include "analyzer/project/policy_settings.h"

#include "analyzer/findings/rules.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

constexpr double max_growth_percent = 1e6;
constexpr double max_cost_ratio = 1024;
constexpr double max_ptxas_seconds = 1e6;

std::vector<std::string> checkNames(const SettingsTable& table, std::string_view key) {
  constexpr auto checks = namesOf(Check{});
  std::vector<std::string> names = table.texts(key);
  for (std::string& name : names) {
    name = lowercase(name);
    if (name == nameOf(Check::incomplete_run) && key != "fail_on")
      table.fail(key, "holds \"incomplete-run\", which always fails");
    if (!enumNamed<Check>(name) && !enumNamed<Rule>(name))
      table.fail(key, fmt::format("holds \"{}\", which is neither a finding's rule nor one of {}", name,
                                  join({checks.begin(), checks.end()}, ", ")));
  }
  return names;
}

Scope readScope(const SettingsTable& table) {
  return {table.text("kernel"), table.text("file"), table.archs("arch"), table.line()};
}

std::optional<double> share(const SettingsTable& table, std::string_view key, double most) {
  const std::optional<double> percent = table.number(key, 0, most);
  return percent ? std::optional(*percent / 100) : std::nullopt;
}

std::optional<double> readLimit(const SettingsTable& table, const Metric& metric) {
  if (metric.unit == Metric::Unit::fraction) {
    // No kernel runs at 1% or less, so such a value is a fraction, as in reports and in `--where`.
    const std::optional<double> value = table.number(metric.budget_key, 0, 100);
    return value > 1 ? *value / 100 : value;
  }
  if (metric.unit == Metric::Unit::milliseconds) {
    const std::optional<double> seconds = table.number(metric.budget_key, 0, max_ptxas_seconds);
    return seconds ? *seconds * 1000 : seconds;
  }
  const Figure value = table.integer(metric.budget_key, 0, metric.member != nullptr ? INT32_MAX : INT64_MAX);
  return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
}

std::vector<std::string_view> budgetKeys() {
  std::vector<std::string_view> keys{"kernel", "file", "arch"};
  for (const Metric& metric : allMetrics())
    if (!metric.budget_key.empty())
      keys.push_back(metric.budget_key);
  keys.insert(keys.end(), {"max_shared_cost_ratio", "max_global_cost_ratio", "max_total_code_bytes",
                           "require_sass", "forbid_sass", "require_ptx", "forbid_ptx"});
  return keys;
}

Budget readBudget(const SettingsTable& table) {
  Budget budget{readScope(table)};
  for (const Metric& metric : allMetrics())
    if (const auto limit = metric.budget_key.empty() ? std::nullopt : readLimit(table, metric))
      budget.limits.push_back({&metric, *limit});
  for (const CodeForm form : {CodeForm::sass, CodeForm::ptx})
    for (const bool required : {true, false}) {
      const std::string key = fmt::format("{}_{}", required ? "require" : "forbid", nameOf(form));
      for (std::string& pattern : table.texts(key)) {
        if (pattern.empty() || pattern.find_first_of(" ,;") != std::string::npos)
          table.fail(
              key,
              fmt::format(R"(holds "{}", which is no opcode; write a list such as ["LDG.128", "HMMA"])", pattern));
        budget.instructions.push_back({std::move(pattern), form, required});
      }
    }
  for (const MemorySpace space : {MemorySpace::shared, MemorySpace::global})
    if (const auto ratio = table.number(fmt::format("max_{}_cost_ratio", nameOf(space)), 1, max_cost_ratio))
      budget.accesses.push_back({space, *ratio});
  budget.max_total_code_bytes = table.integer("max_total_code_bytes", 0, INT64_MAX);
  if (budget.limits.empty() && budget.instructions.empty() && budget.accesses.empty() &&
      !budget.max_total_code_bytes)
    table.fail("budget", "sets no limit; add one such as max_registers");
  return budget;
}

} // namespace

Policy readPolicy(const SettingsTable& file) {
  const SettingsTable check = file.section("check", {"baseline", "fail_on", "warn_on", "spill_tolerance",
                                                     "max_code_growth", "max_time_growth", "max_memory_growth"});
  Policy policy{.baseline = check.text("baseline"),
                .spill_tolerance = check.integer("spill_tolerance", 0).value_or(0),
                .max_code_growth = share(check, "max_code_growth", max_growth_percent),
                .max_time_growth = share(check, "max_time_growth", max_growth_percent),
                .max_memory_growth = share(check, "max_memory_growth", max_growth_percent)};
  for (const std::string& name : checkNames(check, "fail_on"))
    policy.fail_on.insert(name);
  for (const std::string& name : checkNames(check, "warn_on")) {
    if (policy.fail_on.contains(name))
      check.fail("warn_on", fmt::format("holds \"{}\", which is in fail_on too", name));
    policy.warn_on.insert(name);
  }

  for (const SettingsTable& budget : file.sections("budget", budgetKeys()))
    policy.budgets.push_back(readBudget(budget));

  for (const SettingsTable& table : file.sections("waiver", {"check", "kernel", "file", "arch", "reason"})) {
    const Waiver& waiver = policy.waivers.emplace_back(
        Waiver{readScope(table), checkNames(table, "check"), table.requiredText("reason")});
    if (waiver.checks.empty())
      table.fail("check", "is required here");
  }
  return policy;
}

} // namespace culens
