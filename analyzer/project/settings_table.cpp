#include "analyzer/project/settings_table.h"

#include "analyzer/model/arch.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

SettingsTable::SettingsTable(const toml::table& table, const std::vector<std::string_view>& keys)
    : table_(&table) {
  for (const auto& entry : table)
    if (std::ranges::count(keys, entry.first.str()) == 0)
      fail(entry.first.str(), "is unknown; the keys here are " + join({keys.begin(), keys.end()}, ", "));
}

void SettingsTable::fail(std::string_view key, std::string_view problem) const {
  const toml::node* node = table_->get(key);
  const toml::source_region& place = (node != nullptr ? *node : *table_).source();
  throw Error("{}:{}: `{}` {}", place.path ? *place.path : "culens.toml", place.begin.line, key, problem);
}

OptionalText SettingsTable::text(std::string_view key) const {
  if (table_->contains(key) && !(*table_)[key].is_string())
    fail(key, "has to be text in quotes");
  return (*table_)[key].value<std::string>();
}

std::string SettingsTable::requiredText(std::string_view key) const {
  const std::string value = text(key).value_or("");
  if (trim(value).empty())
    fail(key, "is required here");
  return value;
}

std::vector<std::string> SettingsTable::texts(std::string_view key) const {
  std::vector<std::string> values;
  if (const toml::array* list = (*table_)[key].as_array()) {
    for (const toml::node& item : *list) {
      if (!item.is_string())
        fail(key, "has to be a list of texts in quotes");
      values.push_back(item.value_or(std::string()));
    }
  } else if (auto single = text(key)) {
    values.push_back(std::move(*single));
  }
  return values;
}

std::vector<std::string> SettingsTable::archs(std::string_view key) const {
  std::vector<std::string> names = texts(key);
  for (std::string& name : names) {
    const auto arch = parseArch(name);
    if (!arch)
      fail(key, fmt::format(R"(holds "{}", which is no architecture; write one such as "sm_90")", name));
    name = arch->name();
  }
  return names;
}

Figure SettingsTable::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
  const Figure value = (*table_)[key].value_exact<std::int64_t>();
  if (table_->contains(key) && (value < least || value > most))
    fail(key, fmt::format("has to be a whole number from {} to {}", least, most));
  return value;
}

std::optional<double> SettingsTable::number(std::string_view key, double least, double most) const {
  const auto value = (*table_)[key].value<double>();
  const bool in_range = value >= least && value <= most;
  if (table_->contains(key) && !in_range)
    fail(key, fmt::format("has to be a number from {} to {}", least, most));
  return value;
}

std::optional<bool> SettingsTable::flag(std::string_view key) const {
  if (table_->contains(key) && !(*table_)[key].is_boolean())
    fail(key, "has to be true or false");
  return (*table_)[key].value<bool>();
}

std::optional<Extent> SettingsTable::extent(std::string_view key) const {
  const toml::array* list = (*table_)[key].as_array();
  if (list == nullptr) {
    const Figure single = integer(key, 1);
    return single ? std::optional(Extent{*single, 1, 1}) : std::nullopt;
  }
  Extent sizes{1, 1, 1};
  const auto is_size = [](const toml::node& item) {
    return item.value_exact<std::int64_t>() >= 1 && item.value_exact<std::int64_t>() <= INT32_MAX;
  };
  if (list->empty() || list->size() > sizes.size() || !std::all_of(list->begin(), list->end(), is_size))
    fail(key, "has to be a list of one to three whole numbers of at least 1, such as [32, 8]");
  for (std::size_t axis = 0; const toml::node& item : *list)
    sizes.at(axis++) = item.value_or(std::int64_t{1});
  return sizes;
}

std::vector<std::pair<std::string, std::string>> SettingsTable::namedValues(std::string_view key) const {
  std::vector<std::pair<std::string, std::string>> values;
  std::vector<std::pair<std::string, const toml::node*>> pending;
  if (table_->contains(key))
    pending.emplace_back("", table_->get(key));
  while (!pending.empty()) {
    const auto [name, node] = std::move(pending.back());
    pending.pop_back();
    if (const toml::table* table = node->as_table())
      for (const auto& [part, value] : *table)
        pending.emplace_back(fmt::format("{}{}{}", name, name.empty() ? "" : ".", part.str()), &value);
    else if (name.empty() || !(node->is_number() || node->is_boolean() || node->is_string()))
      fail(key, "has to give names their values, as in { n = 4096, params.scale = 0.5 }");
    else if (node->is_integer())
      values.emplace_back(name, std::to_string(node->value_or(std::int64_t{0})));
    else if (node->is_boolean())
      values.emplace_back(name, node->value_or(false) ? "true" : "false");
    else
      values.emplace_back(name, node->is_string() ? node->value_or(std::string())
                                                  : fmt::format("{}", node->value_or(0.0)));
  }
  std::ranges::sort(values);
  return values;
}

SettingsTable SettingsTable::section(std::string_view key, const std::vector<std::string_view>& keys) const {
  static const toml::table empty;
  const toml::table* table = (*table_)[key].as_table();
  if (table == nullptr && table_->contains(key))
    fail(key, fmt::format("has to be a section, [{}]", key));
  return {table != nullptr ? *table : empty, keys};
}

std::vector<SettingsTable> SettingsTable::sections(std::string_view key,
                                                   const std::vector<std::string_view>& keys) const {
  std::vector<SettingsTable> tables;
  if (!table_->contains(key))
    return tables;
  if (!(*table_)[key].is_array_of_tables())
    fail(key, fmt::format("has to be written with two brackets, [[{}]]", key));
  for (const toml::node& item : *(*table_)[key].as_array())
    tables.emplace_back(*item.as_table(), keys);
  return tables;
}

} // namespace culens
