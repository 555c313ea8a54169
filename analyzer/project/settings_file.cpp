#include "analyzer/project/settings_file.h"

#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/project/policy_settings.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

namespace culens {
namespace {

void readAnalyze(const SettingsTable& file, Settings& settings) {
  const SettingsTable table =
      file.section("analyze", {"compile_commands", "compiler", "arch", "flags", "jobs", "timeout", "device_only"});
  settings.compile_commands = table.text("compile_commands");
  settings.compiler = table.text("compiler");
  settings.archs = table.archs("arch");
  settings.flags = table.texts("flags");
  settings.jobs = table.integer("jobs", 1, max_jobs);
  settings.timeout_seconds = table.number("timeout", min_timeout_seconds, max_timeout_seconds);
  settings.device_only = table.flag("device_only").value_or(false);
}

ConfiguredLaunch readLaunch(const SettingsTable& table) {
  ConfiguredLaunch launch{.kernel = table.requiredText("kernel"),
                          .block = table.extent("block"),
                          .dynamic_shared = table.integer("dynamic_shared", 0),
                          .grid = table.extent("grid"),
                          .arguments = table.namedValues("arguments"),
                          .line = table.line()};
  if (const auto [x, y, z] = launch.block.value_or(Extent{1, 1, 1});
      Launch{.block_x = x, .block_y = y, .block_z = z}.threads() > max_threads_per_block)
    table.fail("block", fmt::format("has to be from 1 to {} threads in all", max_threads_per_block));
  return launch;
}

void readCompatibility(const SettingsTable& file, Settings& settings) {
  const SettingsTable table = file.section("compatibility", {"gpus"});
  settings.gpus = table.texts("gpus");
  try {
    for (const std::string& name : settings.gpus)
      std::ignore = gpuNamed(name);
  } catch (const Error& reason) {
    table.fail("gpus", fmt::format("is wrong: {}", reason.what()));
  }
}

void readRules(const SettingsTable& file, Settings& settings) {
  constexpr auto names = namesOf(Rule{});
  const SettingsTable table = file.section("rules", {names.begin(), names.end()});
  for (const char* rule : names) {
    const OptionalText level = table.text(rule);
    if (!level)
      continue;
    const auto severity = enumNamed<Severity>(lowercase(*level));
    if (!severity && lowercase(*level) != "off")
      table.fail(rule, R"(has to be "error", "warning", "info" or "off")");
    settings.rules[rule] = severity;
  }
}

toml::table parseDocument(std::string_view text, const std::string& file) {
  try {
    return toml::parse(text, std::string_view(file));
  } catch (const toml::parse_error& failure) {
    throw Error("{}:{}: {}", file, failure.source().begin.line, failure.description());
  }
}

SettingsTable topOf(const toml::table& document) {
  return {
      document,
      {"analyze", "budget", "check", "compatibility", "launch", "link", "nvrtc", "occupancy", "rules", "waiver"}};
}

} // namespace

Policy parsePolicy(std::string_view text, const std::string& file) {
  return readPolicy(topOf(parseDocument(text, file)));
}

Settings parseSettings(std::string_view text, const std::string& file) {
  const toml::table document = parseDocument(text, file);
  const SettingsTable top = topOf(document);
  // A mistake in the policy is found now, not after an hour of compiling.
  std::ignore = readPolicy(top);
  Settings settings;
  readAnalyze(top, settings);
  settings.assumed_block = top.section("occupancy", {"assumed_block"})
                               .integer("assumed_block", 1, max_threads_per_block)
                               .value_or(settings.assumed_block);
  for (const SettingsTable& launch :
       top.sections("launch", {"kernel", "block", "grid", "dynamic_shared", "arguments"}))
    settings.launches.push_back(readLaunch(launch));
  for (const SettingsTable& link : top.sections("link", {"files", "libraries"})) {
    settings.links.push_back({link.texts("files"), link.texts("libraries")});
    if (settings.links.back().files.empty())
      link.fail("files", "is required here");
  }
  settings.name_expressions = top.section("nvrtc", {"instantiate"}).texts("instantiate");
  readCompatibility(top, settings);
  readRules(top, settings);
  return settings;
}

} // namespace culens
