#include "analyzer/project/policy_settings.h"

#include "analyzer/findings/rules.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

constexpr double max_growth_percent = 1e6;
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

Budget readBudget(const SettingsTable& table) {
  Budget budget{readScope(table)};
  for (const auto& [key, metric] :
       {std::pair("max_registers", "registers"), std::pair("max_spill_bytes", "spills"),
        std::pair("max_stack_bytes", "stack_bytes"), std::pair("max_shared_bytes", "shared_bytes"),
        std::pair("max_code_bytes", "code_bytes"), std::pair("min_blocks_per_sm", "blocks_per_sm")})
    if (const Figure value = table.integer(key, 0))
      budget.limits.push_back({findMetric(metric), static_cast<double>(*value)});
  // No kernel runs at 1% or less, so such a value is a fraction, as in reports and in `--where`.
  if (const auto occupancy = table.number("min_occupancy", 0, 100))
    budget.limits.push_back({findMetric("occupancy"), *occupancy <= 1 ? *occupancy : *occupancy / 100});
  if (const auto seconds = table.number("max_ptxas_seconds", 0, max_ptxas_seconds))
    budget.limits.push_back({findMetric("ptxas_ms"), *seconds * 1000});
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
  budget.max_total_code_bytes = table.integer("max_total_code_bytes", 0, INT64_MAX);
  if (budget.limits.empty() && budget.instructions.empty() && !budget.max_total_code_bytes)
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

  for (const SettingsTable& budget :
       file.sections("budget", {"kernel", "file", "arch", "max_registers", "max_spill_bytes", "max_stack_bytes",
                                "max_shared_bytes", "max_code_bytes", "max_total_code_bytes", "min_blocks_per_sm",
                                "min_occupancy", "max_ptxas_seconds", "require_sass", "forbid_sass", "require_ptx",
                                "forbid_ptx"}))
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
