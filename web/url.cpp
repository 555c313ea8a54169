#include "web/url.h"

#include "analyzer/support/text.h"
#include "analyzer/support/uri.h"
#include "web/http.h"

#include <algorithm>

namespace culens::web {

Url::Url(std::string_view target) {
  if (!target.starts_with('/'))
    throw HttpError(HttpStatus::bad_request, "the request's target has to be a path that starts with /");
  std::optional<Uri> uri = parseUri(target);
  if (!uri)
    throw HttpError(HttpStatus::bad_request, "a % in the address is no escape of a character; write % as %25");
  segments = std::move(uri->segments);
  for (auto& [name, value] : uri->parameters)
    if (!parameters.emplace(name, std::move(value)).second)
      throw HttpError(HttpStatus::bad_request, "the parameter '{}' is given twice; divide a list by commas", name);
}

OptionalText Url::text(std::string_view name) const {
  const auto found = parameters.find(name);
  return found != parameters.end() && !found->second.empty() ? OptionalText(found->second) : std::nullopt;
}

Figure Url::integer(std::string_view name, std::int64_t least, std::int64_t most) const {
  const OptionalText word = text(name);
  if (!word)
    return std::nullopt;
  const Figure value = parseInteger(*word);
  if (!value || *value < least || *value > most)
    throw HttpError(HttpStatus::bad_request, "{} has to be a whole number from {} to {}, not '{}'", name, least,
                    most, *word);
  return value;
}

std::optional<bool> Url::boolean(std::string_view name) const {
  return text(name) ? std::optional(choice(name, {"true", "false"}) == "true") : std::nullopt;
}

std::vector<std::string> Url::list(std::string_view name) const {
  const std::string value = text(name).value_or("");
  std::vector<std::string> parts;
  for (const std::string_view part : split(value, ','))
    if (!trim(part).empty())
      parts.emplace_back(trim(part));
  return parts;
}

std::string Url::choice(std::string_view name, const std::vector<std::string>& choices) const {
  std::string word = lowercase(text(name).value_or(choices.front()));
  if (std::ranges::count(choices, word) == 0)
    throw HttpError(HttpStatus::bad_request, "{} has to be one of {}, not '{}'", name, join(choices, ", "), word);
  return word;
}

} // namespace culens::web
