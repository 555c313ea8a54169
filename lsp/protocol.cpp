#include "lsp/protocol.h"

#include "analyzer/project/unit_selection.h"
#include "analyzer/support/error.h"

#include <algorithm>

namespace culens::lsp {
namespace {

constexpr std::int64_t max_delay_ms = 24 * 60 * 60 * 1000;
constexpr std::int64_t max_header_units = 64;

bool lists(const Json& list, const char* word) {
  return list.is_array() && std::count(list.begin(), list.end(), word) > 0;
}

std::int64_t integerUpTo(const Json& json, std::int64_t least, std::int64_t most) {
  if (!json.is_number_integer() || json < least || json > most)
    throw Error("it has to be a whole number from {} to {}", least, most);
  return json;
}

bool flagOf(const Json& json) {
  if (!json.is_boolean())
    throw Error("it has to be true or false");
  return json;
}

/// Empty text means no choice, which is all that some editors' settings can say.
OptionalText textOf(const Json& json) {
  if (!json.is_string())
    throw Error("it has to be text");
  return json.get_ref<const std::string&>().empty() ? std::nullopt : readText(json);
}

std::vector<Arch> archsOf(const Json& json) {
  std::vector<std::string> names;
  // A single name counts as a list of one, and an empty table in Lua comes as an object.
  for (const Json& name : json)
    names.push_back(name.is_string() ? name.get<std::string>() : name.dump());
  return parseArchs(names);
}

} // namespace

Abilities readAbilities(const Json& capabilities) {
  const auto has = [&](std::initializer_list<const char*> path) { return valueAt(capabilities, path) == true; };
  return {.markdown = lists(valueAt(capabilities, {"textDocument", "hover", "contentFormat"}), "markdown"),
          .lenses = valueAt(capabilities, {"textDocument", "codeLens"}).is_object(),
          .lens_refresh = has({"workspace", "codeLens", "refreshSupport"}),
          .hint_refresh = has({"workspace", "inlayHint", "refreshSupport"}),
          .progress = has({"window", "workDoneProgress"}),
          .related_places = has({"textDocument", "publishDiagnostics", "relatedInformation"}),
          .show_document = has({"window", "showDocument", "support"}),
          .apply_edit = has({"workspace", "applyEdit"}),
          .versioned_edits = has({"workspace", "workspaceEdit", "documentChanges"}),
          .utf8 = lists(valueAt(capabilities, {"general", "positionEncodings"}), "utf-8")};
}

std::vector<std::string> readSettings(const Json& settings, Options& options) {
  std::vector<std::string> mistakes;
  const auto read = [&](const char* name, const std::function<void(const Json&)>& take) {
    try {
      if (const Json& value = valueAt(settings, {name}); !value.is_null())
        take(value);
    } catch (const Error& failure) {
      mistakes.push_back(fmt::format("the setting {} is ignored: {}", name, failure.what()));
    }
  };
  const auto flag = [&](const char* name, bool& value) {
    read(name, [&](const Json& json) { value = flagOf(json); });
  };
  const auto delay = [&](const char* name, std::chrono::milliseconds& value) {
    read(name, [&](const Json& json) { value = std::chrono::milliseconds(integerUpTo(json, 0, max_delay_ms)); });
  };
  LiveChoices& choices = options.choices;
  const auto path = [&](const char* name, std::optional<fs::path>& value) {
    read(name, [&](const Json& json) {
      const fs::path base =
          choices.workspace_folders.empty() ? fs::current_path() : choices.workspace_folders.front();
      const OptionalText text = textOf(json);
      value = text ? std::optional(resolvePath(*text, base)) : std::nullopt;
    });
  };
  read("architectures", [&](const Json& json) { options.archs = archsOf(json); });
  path("compileCommands", choices.compile_commands);
  path("database", choices.database);
  read("headerUnits", [&](const Json& json) {
    choices.header_units = static_cast<std::size_t>(integerUpTo(json, 1, max_header_units));
  });
  flag("previews", options.previews);
  flag("predictions", options.predictions);
  delay("previewDelayMs", options.preview_delay);
  delay("pauseMs", options.pause);
  delay("fallbackDelayMs", options.fallback_delay);
  flag("lineHover", options.line_hover);
  flag("notifyFigures", options.notify_figures);
  flag("notifyStatus", options.notify_status);
  read("dashboardUrl", [&](const Json& json) {
    const OptionalText url = textOf(json);
    if (url && !url->starts_with("http://") && !url->starts_with("https://"))
      throw Error("it has to start with http:// or https://");
    options.dashboard_url = url;
  });
  return mistakes;
}

Position readPosition(const Json& json) {
  const auto read = [&](const char* key) {
    if (!json.at(key).is_number_unsigned())
      throw RpcError(ErrorCode::invalid_params,
                     fmt::format("a position's {} has to be a whole number from 0", key));
    return static_cast<int>(std::min<std::uint64_t>(json.at(key).get<std::uint64_t>(), INT32_MAX - 1));
  };
  return {read("line"), read("character")};
}

Range readRange(const Json& json) { return {readPosition(json.at("start")), readPosition(json.at("end"))}; }

std::string readUri(const Json& params) { return params.at("textDocument").at("uri"); }

OptionalText readText(const Json& json) {
  return json.is_null() ? std::nullopt : OptionalText(json.get<std::string>());
}

Json jsonOf(const Position& position) { return {{"line", position.line}, {"character", position.character}}; }

Json jsonOf(const Range& range) { return {{"start", jsonOf(range.start)}, {"end", jsonOf(range.end)}}; }

Json jsonOf(const Problem& problem, const Workbench& workbench, const Abilities& abilities) {
  Json json{{"range", jsonOf(problem.range)},
            {"severity", static_cast<int>(problem.severity) + 1},
            {"source", problem.source},
            {"message", problem.message}};
  if (problem.code)
    json["code"] = *problem.code;
  for (const RelatedPlace& place : abilities.related_places ? problem.related : std::vector<RelatedPlace>())
    json["relatedInformation"].push_back(
        {{"location", {{"uri", workbench.uriOf(place.file)}, {"range", jsonOf(place.range)}}},
         {"message", place.message}});
  return json;
}

Json workspaceEdit(const Document& document, const std::vector<TextEdit>& edits, const Abilities& abilities) {
  Json list = Json::array();
  for (const TextEdit& edit : edits)
    list.push_back({{"range", jsonOf(edit.range)}, {"newText", edit.text}});
  if (!abilities.versioned_edits)
    return {{"changes", {{document.uri, list}}}};
  const Json change{{"textDocument", {{"uri", document.uri}, {"version", document.version}}}, {"edits", list}};
  return {{"documentChanges", Json::array({change})}};
}

} // namespace culens::lsp
