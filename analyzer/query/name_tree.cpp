#include "analyzer/query/name_tree.h"

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cctype>

namespace culens {
namespace {

constexpr std::size_t longest_brief = 28;
constexpr int deepest_name = 24;

/// The names of each template's parameters, and under a key such as `(Layout)1` the name of an enumerator.
using ParameterNames = std::map<std::string_view, std::vector<std::string_view>>;

bool isDigit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool isNameLetter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}
bool isNumber(std::string_view text) { return text == "true" || text == "false" || parseInteger(text); }

/// The first of `wanted` from `start` on that is in no brackets. Within round ones, `<` and `>` may be operators.
std::size_t findOutsideBrackets(std::string_view text, char wanted, std::size_t start = 0) {
  int round = 0;
  int angle = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    const char c = text[at];
    if (c == wanted && round == 0 && angle == 0)
      return at;
    round += c == '(' || c == '{' || c == '[' ? 1 : c == ')' || c == '}' || c == ']' ? -1 : 0;
    angle += round != 0 ? 0 : c == '<' ? 1 : c == '>' ? -1 : 0;
  }
  return std::string_view::npos;
}

std::string_view lastWordOf(std::string_view text) {
  return {std::ranges::find_if_not(text.rbegin(), text.rend(), isNameLetter).base(), text.end()};
}

/// Its name, without the type's name that C puts before it: `ROW` for `LAYOUT_ROW`. Its number if it has none.
std::string enumeratorOf(std::string_view type, std::string_view number, const ParameterNames& names) {
  const auto known = names.find("(" + std::string(type) + ")" + std::string(number));
  if (known == names.end() || known->second.empty())
    return std::string(number);
  const std::string_view name = known->second.front();
  const bool repeats_type = lowercase(name).starts_with(lowercase(type) + "_") && name.size() > type.size() + 1 &&
                            !isDigit(name[type.size() + 1]);
  return std::string(name.substr(repeats_type ? type.size() + 1 : 0));
}

std::string labelOf(std::string_view text, const ParameterNames& names) {
  // An enumerator is written `(Layout)1`, and a function `&add(float, float)`.
  if (const std::size_t close = text.rfind(')'); text.starts_with('(') && isNumber(text.substr(close + 1)))
    return enumeratorOf(lastWordOf(text.substr(0, close)), text.substr(close + 1), names);
  if (consumePrefix(text, "&")) {
    text = withoutParameters(text);
    // An instantiation of a template has its return type before it.
    if (const std::string_view word = lastWordOf(text); !word.empty() && contains(text, " "))
      text = word;
  }
  if (!text.empty() && (isDigit(text.front()) || text.front() == '-'))
    return std::string(text.substr(0, text.find_last_not_of("ul") + 1));
  const std::string plain = replaceAll(text, "(anonymous namespace)::", "");
  std::string label;
  for (std::string_view rest = plain; !rest.empty();)
    // A lambda is only known by the function that it is in.
    if (!label.empty() && isNameLetter(label.back()) && !rest.starts_with("::'") && consumePrefix(rest, "::")) {
      label.resize(label.size() - lastWordOf(label).size());
    } else {
      label += rest.front();
      rest.remove_prefix(1);
    }
  return label;
}

/// The members of a pack, and parameters without a name, go by the name of what holds them.
std::string keyAt(const ParameterNames& names, std::string_view template_name, std::size_t index,
                  const std::string& outer) {
  const auto known = names.find(template_name);
  if (known == names.end() || known->second.empty())
    return outer;
  std::string_view key = known->second[std::min(index, known->second.size() - 1)];
  if (key.empty() || (key.ends_with("...") && !outer.empty()))
    return outer;
  key = key.substr(0, key.find_last_not_of("._") + 1);
  return std::string(key.substr(std::min(key.find_first_not_of('_'), key.size())));
}

std::string briefOf(const NameNode& node) {
  if (node.arguments.empty())
    return node.label;
  const std::string& last = node.arguments.back().brief;
  if (isNumber(last) && (node.arguments.size() == 1 || node.label.ends_with("constant")))
    return last;
  std::string brief = node.label;
  for (const char* separator = "<"; const NameNode& argument : node.arguments) {
    brief.append(std::exchange(separator, ", ")).append(argument.brief);
    if (argument.brief.empty() || brief.size() >= longest_brief)
      return "";
  }
  return brief + ">";
}

NameNode parseName(std::string_view text, std::string key, const ParameterNames& names, int depth) {
  NameNode node{.whole = text, .key = std::move(key)};
  // A JIT's variants name their arguments themselves.
  if (const std::size_t equals = text.find('=');
      equals != std::string_view::npos && std::ranges::all_of(text.substr(0, equals), isNameLetter)) {
    node.key = text.substr(0, equals);
    text.remove_prefix(equals + 1);
  }
  for (std::size_t open = 0; (open = findOutsideBrackets(text, '<')) != std::string_view::npos;) {
    const std::size_t close = findOutsideBrackets(text, '>', open + 1);
    if (close == std::string_view::npos || depth == deepest_name)
      break;
    node.qualified += text.substr(0, open);
    for (std::size_t index = 0;
         const std::string_view argument : splitArguments(text.substr(open + 1, close - open - 1)))
      node.arguments.push_back(
          parseName(argument, keyAt(names, lastWordOf(node.qualified), index++, node.key), names, depth + 1));
    text.remove_prefix(close + 1);
  }
  node.qualified += text;
  node.label = labelOf(node.qualified, names);
  node.brief = briefOf(node);
  return node;
}

} // namespace

std::string NameNode::itemFor(std::string_view value) const {
  return (key.empty() ? "" : key + "=").append(value);
}

NameNode nameTreeOf(const Kernel& kernel) {
  ParameterNames names;
  if (kernel.template_arguments)
    for (const std::string_view entry : split(*kernel.template_arguments, ';'))
      if (const std::size_t equals = entry.find('='); equals != std::string_view::npos)
        names.try_emplace(entry.substr(0, equals), split(entry.substr(equals + 1), ','));
  return parseName(withoutParameters(kernel.name), "", names, 0);
}

std::vector<std::string_view> splitArguments(std::string_view list) {
  std::vector<std::string_view> arguments;
  while (!trim(list).empty()) {
    const std::size_t comma = std::min(findOutsideBrackets(list, ','), list.size());
    arguments.push_back(trim(list.substr(0, comma)));
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return arguments;
}

} // namespace culens
