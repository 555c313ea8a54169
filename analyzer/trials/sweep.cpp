#include "analyzer/trials/sweep.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

constexpr std::size_t max_combinations = 256;
/// Before the constraints drop any.
constexpr std::size_t max_candidates = 100'000;

/// `8..32`, `8..32+8` or `32..256*2`. Any other item is one value.
std::vector<std::string> valuesOfItem(const std::string& item) {
  std::string_view rest = item;
  const auto dots = rest.find("..");
  if (dots == std::string_view::npos)
    return {item};
  const auto first = parseInteger(trim(rest.substr(0, dots)));
  rest.remove_prefix(dots + 2);
  const auto sign = std::min(rest.find_first_of("+*"), rest.size());
  const auto last = parseInteger(trim(rest.substr(0, sign)));
  const bool multiplies = rest.substr(sign).starts_with('*');
  const auto step = sign == rest.size() ? 1 : parseInteger(trim(rest.substr(sign + 1)));
  if (!first || !last || !step || *first > *last || *step < (multiplies ? 2 : 1) || (multiplies && *first < 1))
    throw Error("'{}' is not a rising range, as in 1..4, 8..32+8 or 32..256*2", item);

  std::vector<std::string> values;
  for (__int128 value = *first; value <= *last; value = multiplies ? value * *step : value + *step) {
    if (values.size() == max_candidates)
      throw Error("'{}' has more than {} values", item, max_candidates);
    values.push_back(std::to_string(static_cast<std::int64_t>(value)));
  }
  return values;
}

std::string valuesText(const Expression& expression, const NamedValues& values) {
  std::vector<std::string> parts;
  for (const std::string& name : expression.names())
    parts.push_back(name + "=" + values.at(name));
  return join(parts, " ");
}

} // namespace

std::vector<std::string> splitList(std::string_view text) {
  std::vector<std::string> items;
  std::string open; // The brackets around this place.
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    const bool opens_arguments = character == '<' && at > 0 &&
                                 (llvm::isAlnum(text[at - 1]) || text[at - 1] == '_') && !open.ends_with('(') &&
                                 !text.substr(at).starts_with("<<") && contains(text.substr(at), ">");
    if (character == '(' || opens_arguments)
      open += character;
    else if (open.ends_with(character == ')' ? '(' : '<') && (character == ')' || character == '>'))
      open.pop_back();
    else if (character == ',' && open.empty())
      items.emplace_back(trim(text.substr(0, at).substr(std::exchange(start, at + 1))));
  }
  items.emplace_back(trim(text.substr(start)));
  return items;
}

SweepAxis parseAxis(std::string_view text) {
  const auto equals = std::min(text.find('='), text.size());
  const auto without_brackets = [](std::string_view list) {
    return list.starts_with('(') && list.ends_with(')') ? list.substr(1, list.size() - 2) : list;
  };
  SweepAxis axis{splitList(without_brackets(trim(text.substr(0, equals))))};
  const std::vector<std::string> items = splitList(text.substr(std::min(equals + 1, text.size())));
  if (!std::ranges::all_of(axis.names, isIdentifier) || std::ranges::count(items, "") > 0 ||
      std::ranges::any_of(text, [](char character) { return character == '\n' || character == '\r'; }))
    throw Error("'{}' is not a name with its values, as in TILE=16,32,64", text);

  for (const std::string& item : items) {
    if (axis.names.size() == 1) {
      for (std::string& value : valuesOfItem(item))
        axis.tuples.push_back({std::move(value)});
      continue;
    }
    const auto& tuple = axis.tuples.emplace_back(splitList(without_brackets(item)));
    if (tuple.size() != axis.names.size() || std::ranges::count(tuple, "") > 0)
      throw Error("'{}' is not a value for each of {}; write tuples as in BM,BN=(64,64),(128,64)", item,
                  join(axis.names, ", "));
  }
  return axis;
}

std::int64_t evaluateWith(const Expression& expression, const NamedValues& values) {
  for (const std::string& name : expression.names())
    if (const auto found = values.find(name); found == values.end())
      throw Error(
          "'{}' uses {}, which is neither swept, nor a template parameter of the kernel, nor given by --arg",
          expression.text(), name);
    else if (!literalValue(found->second))
      throw Error("'{}' uses {}, whose value {} is not a whole number", expression.text(), name, found->second);
  try {
    return expression.evaluate([&](const std::string& name) { return literalValue(values.at(name)).value_or(0); });
  } catch (const Error& failure) {
    throw Error("{}{}{}", failure.what(), expression.names().empty() ? "" : " for ",
                valuesText(expression, values));
  }
}

NamedValues Combinations::valuesOf(std::size_t index, NamedValues fixed) const {
  for (std::size_t position = 0; position < names.size(); ++position)
    fixed[names[position]] = values.at(index)[position];
  return fixed;
}

Combinations combine(const std::vector<SweepAxis>& axes, const std::vector<Expression>& constraints,
                     const NamedValues& fixed) {
  Combinations result;
  std::size_t candidates = 1;
  for (const SweepAxis& axis : axes) {
    for (const std::string& name : axis.names) {
      if (std::ranges::count(result.names, name) > 0)
        throw Error("{} is given twice; list its values once, with commas", name);
      result.names.push_back(name);
    }
    candidates *= axis.tuples.size();
    if (candidates > max_candidates)
      throw Error("these values make more than {} combinations even before --where; give fewer", max_candidates);
  }

  for (std::size_t number = 0; number < candidates; ++number) {
    std::vector<std::string>& values = result.values.emplace_back();
    std::size_t stride = candidates;
    for (const SweepAxis& axis : axes) {
      stride /= axis.tuples.size();
      std::ranges::copy(axis.tuples[number / stride % axis.tuples.size()], std::back_inserter(values));
    }
    const NamedValues named = result.valuesOf(result.values.size() - 1, fixed);
    if (std::ranges::any_of(constraints, [&](const Expression& rule) { return evaluateWith(rule, named) == 0; })) {
      result.values.pop_back();
      ++result.dropped;
    } else if (result.values.size() > max_combinations) {
      throw Error("these values make more than {} combinations; give fewer, or drop some with --where",
                  max_combinations);
    }
  }
  if (result.values.empty())
    throw Error("--where drops all {}", counted(result.dropped, "combination"));
  return result;
}

} // namespace culens
