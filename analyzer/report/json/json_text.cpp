#include "analyzer/report/json/json_text.h"

#include "analyzer/report/json/json_values.h"

#include <algorithm>

namespace culens {

std::string jsonString(std::string_view text) {
  const bool plain =
      std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  return plain ? std::string(1, '"').append(text).append(1, '"') : dumpJson(text);
}

JsonObject& JsonObject::addJson(std::string_view key, std::string_view json) {
  const bool lines = layout_ == Layout::lines;
  if (text_.size() > 1)
    text_ += ',';
  text_.append(lines ? "\n\"" : "\"").append(key).append(lines ? "\": " : "\":").append(json);
  return *this;
}

std::string JsonObject::take() { return std::move(text_.append(layout_ == Layout::lines ? "\n}" : "}")); }

} // namespace culens
