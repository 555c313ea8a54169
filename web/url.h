#pragma once

#include "analyzer/model/facts.h"

#include <map>

namespace culens::web {

/// A request's target, taken apart and decoded. What is wrong with one is thrown as an HttpError.
struct Url {
  explicit Url(std::string_view target);

  /// Absent if the parameter is missing or empty.
  [[nodiscard]] OptionalText text(std::string_view name) const;
  [[nodiscard]] Figure integer(std::string_view name, std::int64_t least, std::int64_t most) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view name) const;
  /// The value's parts between commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// The first choice is the default.
  [[nodiscard]] std::string choice(std::string_view name, const std::vector<std::string>& choices) const;

  std::vector<std::string> segments; ///< Of the path, without empty ones.
  std::map<std::string, std::string, std::less<>> parameters;
};

} // namespace culens::web
