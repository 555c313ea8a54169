#include "analyzer/support/uri.h"

#include "analyzer/support/text.h"

// Boost.URL's own sources. It has to come before the library's other headers.
#include <boost/url/src.hpp>

namespace culens {

namespace urls = boost::urls;

std::optional<Uri> parseUri(std::string_view text) {
  // The parser is strict, so what the sender left unescaped is escaped first. Its own escapes stay.
  const std::string escaped = replaceAll(urls::encode(text, urls::pchars + '/' + '?'), "%25", "%");
  const auto parsed = text.starts_with('/') ? urls::parse_origin_form(escaped) : urls::parse_uri(escaped);
  if (!parsed || escaped.find("%00") != std::string::npos)
    return std::nullopt;
  Uri uri{parsed->scheme(), parsed->encoded_authority().decode(), parsed->path()};
  for (const std::string segment : parsed->segments())
    if (!segment.empty())
      uri.segments.push_back(segment);
  urls::encoding_opts as_in_forms;
  as_in_forms.space_as_plus = true;
  for (const urls::param_pct_view parameter : parsed->encoded_params())
    if (!parameter.key.empty() || parameter.has_value)
      uri.parameters.emplace_back(parameter.key.decode(as_in_forms), parameter.value.decode(as_in_forms));
  return uri;
}

std::string percentEncoded(std::string_view text) { return urls::encode(text, urls::unreserved_chars + '/'); }

} // namespace culens
