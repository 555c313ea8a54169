#include "web/url.h"

#include "analyzer/support/text.h"
#include "web/http.h"

#include <algorithm>
#include <charconv>

namespace culens::web {
namespace {

std::string decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (digits.size() < 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end() ||
          byte == 0)
        throw HttpError(HttpStatus::bad_request,
                        "'%{}' in the address is no escape of a character; write % as %25", digits);
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

} // namespace

Url::Url(std::string_view target) {
  if (!target.starts_with('/'))
    throw HttpError(HttpStatus::bad_request, "the request's target has to be a path that starts with /");
  const std::size_t mark = std::min(target.find('?'), target.size());
  for (const std::string_view segment : split(target.substr(0, mark), '/'))
    if (!segment.empty())
      segments.push_back(decode(segment));
  const std::string query = replaceAll(std::string(target.substr(std::min(mark + 1, target.size()))), "+", " ");
  for (const std::string_view pair : split(query, '&')) {
    if (pair.empty())
      continue;
    const std::size_t sign = std::min(pair.find('='), pair.size());
    const std::string name = decode(pair.substr(0, sign));
    if (!parameters.emplace(name, decode(pair.substr(std::min(sign + 1, pair.size())))).second)
      throw HttpError(HttpStatus::bad_request, "the parameter '{}' is given twice; divide a list by commas", name);
  }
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
