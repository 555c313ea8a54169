#include "analyzer/formats/kernel_address.h"

#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens {
namespace {

int depthChange(char character) {
  return static_cast<int>(character == '<' || character == '(') -
         static_cast<int>(character == '>' || character == ')');
}

/// Where the parameters of `f<a>(b)` start, or the text's end if it has none.
std::size_t startOfParameters(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); text.ends_with(')') && at-- > 0;) {
    depth += depthChange(text[at]);
    if (depth == 0)
      return at;
  }
  return text.size();
}

/// A demangler writes a function that is a template argument with its types: `&float twice<float>(float)`.
std::string withBareFunctions(std::string text) {
  for (auto at = text.rfind('&'); at != std::string::npos && at > 0; at = text.rfind('&', at - 1)) {
    if (text[at - 1] != '<' && (at < 2 || text[at - 2] != ','))
      continue;
    std::size_t start = at + 1;
    std::size_t end = start;
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ',' && text[end] != '>')); ++end) {
      depth += depthChange(text[end]);
      if (depth == 0 && text[end] == ' ')
        start = end + 1;
    }
    const std::string function = text.substr(start, end - start);
    text.replace(at + 1, end - at - 1, function.substr(0, startOfParameters(function)));
  }
  return text;
}

} // namespace

OptionalText kernelAddress(std::string_view name, bool typed) {
  const std::string text = replaceAll(name, "(anonymous namespace)::", "");
  const std::size_t parameters = startOfParameters(text);
  const std::string address = "&" + withBareFunctions(text.substr(0, parameters));
  // An `extern "C"` kernel has no parameters in its name, and no overloads.
  const std::string result =
      typed && parameters < text.size()
          ? fmt::format("(void (*){}){}", withBareFunctions(text.substr(parameters)), address)
          : address;
  const bool unnamed = contains(result, "'lambda") || contains(result, "'unnamed") || contains(result, ")::") ||
                       contains(result, "__nv_dl_wrapper_t") || contains(result, "__nv_hdl_wrapper_t");
  return unnamed ? std::nullopt : OptionalText(result);
}

} // namespace culens
