#include "analyzer/project/settings_file.h"

#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/project/policy_settings.h"
#include "analyzer/project/project.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

void readAnalyze(const SettingsTable& file, Settings& settings) {
  const SettingsTable table = file.section("analyze", {"compile_commands", "compiler", "arch", "flags", "jobs",
                                                       "timeout", "device_only", "predictions"});
  settings.compile_commands = table.text("compile_commands");
  settings.compiler = table.text("compiler");
  settings.archs = table.archs("arch");
  settings.flags = table.texts("flags");
  settings.jobs = table.integer("jobs", 1, max_jobs);
  settings.timeout_seconds = table.number("timeout", min_timeout_seconds, max_timeout_seconds);
  settings.device_only = table.flag("device_only").value_or(false);
  const auto scope = enumNamed<PredictionScope>(
      lowercase(table.text("predictions").value_or(std::string(nameOf(settings.predictions)))));
  if (!scope)
    table.fail("predictions", R"(has to be "none", "some" or "all")");
  settings.predictions = scope.value_or(settings.predictions);
}

ConfiguredLaunch readLaunch(const SettingsTable& table) {
  const OptionalText file = table.text("file");
  ConfiguredLaunch launch{.kernel = file ? table.text("kernel").value_or("*") : table.requiredText("kernel"),
                          .block = table.extent("block"),
                          .dynamic_shared = table.integer("dynamic_shared", 0),
                          .grid = table.extent("grid"),
                          .arguments = table.namedValues("arguments"),
                          .line = table.line(),
                          .file = file};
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

/// The position after the string that starts at `at`.
std::size_t endOfString(std::string_view text, std::size_t at) {
  const char mark = text[at];
  const std::string quotes(text.substr(at).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  for (at += quotes.size(); at < text.size() && !text.substr(at).starts_with(quotes); ++at)
    at += mark == '"' && text[at] == '\\' ? 1 : 0;
  // A string of several lines may end in quotes of its own.
  return quotes.size() == 1 ? at + 1 : text.find_first_not_of(mark, at);
}

/// toml++ limits how deeply values nest, but not keys, and it walks its tables by recursion.
void refuseDeepKeys(std::string_view text, const std::string& file) {
  constexpr int most_dots = 256;
  int dots = 0;
  std::vector<int> dots_at_bracket; // Each entry of a list or a table counts on from there.
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '[' || c == '{')
      dots_at_bracket.push_back(dots);
    else if ((c == ']' || c == '}') && !dots_at_bracket.empty())
      dots_at_bracket.pop_back();
    else if (c == ',' || c == '\n')
      dots = dots_at_bracket.empty() ? 0 : dots_at_bracket.back();
    else if (c == '.' && ++dots > most_dots)
      throw Error("{}:{}: this setting has more than {} dots outside quotes; no key is that deep", file,
                  std::ranges::count(text.substr(0, at), '\n') + 1, most_dots);
    at = c == '"' || c == '\'' ? endOfString(text, at) : c == '#' ? text.find('\n', at) : at + 1;
  }
}

toml::table parseDocument(std::string_view text, const std::string& file) {
  refuseDeepKeys(text, file);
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
  Policy policy = readPolicy(topOf(parseDocument(text, file)));
  Settings settings = parseSettings(text, file);
  policy.rule_levels = std::move(settings.rules);
  policy.names_gpus = !settings.gpus.empty();
  return policy;
}

Settings parseSettings(std::string_view text, const std::string& file) {
  const toml::table document = parseDocument(text, file);
  const SettingsTable top = topOf(document);
  // A mistake in the policy is found now, not after an hour of compiling.
  const Policy policy = readPolicy(top);
  Settings settings;
  if (policy.needsPredictions())
    settings.predictions = PredictionScope::all;
  readAnalyze(top, settings);
  settings.assumed_block = top.section("occupancy", {"assumed_block"})
                               .integer("assumed_block", 1, max_threads_per_block)
                               .value_or(settings.assumed_block);
  for (const SettingsTable& launch :
       top.sections("launch", {"kernel", "file", "block", "grid", "dynamic_shared", "arguments"}))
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

bool haveSameLaunches(std::string_view text, std::string_view other) {
  const auto key = [](const ConfiguredLaunch& launch) {
    return std::tie(launch.kernel, launch.file, launch.block, launch.grid, launch.dynamic_shared,
                    launch.arguments);
  };
  return text == other || std::ranges::equal(parseSettings(text, settings_file_name).launches,
                                             parseSettings(other, settings_file_name).launches, {}, key, key);
}

} // namespace culens
