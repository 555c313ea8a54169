#include "analyzer/query/condition.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace culens {
namespace {

struct Suffix {
  Metric::Unit unit;
  std::string_view word;
  double factor;
};

/// KB and MB mean what they do in CUDA's manuals: powers of two.
constexpr auto suffixes = std::to_array<Suffix>({{Metric::Unit::bytes, "B", 1},
                                                 {Metric::Unit::bytes, "KiB", 1 << 10},
                                                 {Metric::Unit::bytes, "KB", 1 << 10},
                                                 {Metric::Unit::bytes, "K", 1 << 10},
                                                 {Metric::Unit::bytes, "MiB", 1 << 20},
                                                 {Metric::Unit::bytes, "MB", 1 << 20},
                                                 {Metric::Unit::bytes, "M", 1 << 20},
                                                 {Metric::Unit::count, "k", 1e3},
                                                 {Metric::Unit::count, "M", 1e6},
                                                 {Metric::Unit::count, "G", 1e9},
                                                 {Metric::Unit::fraction, "%", 0.01},
                                                 {Metric::Unit::milliseconds, "ms", 1},
                                                 {Metric::Unit::milliseconds, "s", 1e3}});

const Suffix* suffixOf(const Metric& metric, std::string_view word) {
  const auto* found = std::ranges::find_if(suffixes, [&](const Suffix& suffix) {
    return suffix.unit == metric.unit && lowercase(suffix.word) == lowercase(word);
  });
  return found != suffixes.end() ? found : nullptr;
}

/// `Spill stores` and `spill_stores` are one name.
std::string plainName(std::string_view name) { return replaceAll(lowercase(trim(name)), " ", "_"); }

/// The key, with the heading if that is no start of it.
std::string namesText(const Metric& metric) {
  const std::string heading = plainName(metric.heading);
  return metric.key.starts_with(heading) ? std::string(metric.key) : fmt::format("{} ({})", metric.key, heading);
}

std::string exampleOf(const Metric& metric) {
  constexpr std::array amounts{"64", "1KiB", "50%", "200ms"};
  return fmt::format("{}{}{}", metric.key, metric.lower_is_worse ? '<' : '>',
                     amounts.at(static_cast<std::size_t>(metric.unit)));
}

/// Reads a number as tables print it, such as `10,000`, `1.5 KiB` or `66.7%`.
bool readAmount(std::string_view text, Condition& condition) {
  const Metric& metric = *condition.metric;
  std::string amount(trim(text));
  // Only between thousands, since `1,5` may be meant as one and a half.
  for (std::size_t comma = 0; (comma = amount.find(',')) != std::string::npos; amount.erase(comma, 1))
    if (std::min(amount.find_first_not_of("0123456789", comma + 1), amount.size()) != comma + 4)
      return false;
  const char* const end = amount.data() + amount.size();
  const auto [rest, error] = std::from_chars(amount.data(), end, condition.value);
  const std::string_view word = trim({rest, end});
  const Suffix* suffix = suffixOf(metric, word);
  if (error != std::errc() || !std::isfinite(condition.value) || (!word.empty() && suffix == nullptr))
    return false;

  const bool is_fraction = metric.unit == Metric::Unit::fraction;
  const double factor = suffix != nullptr ? suffix->factor : is_fraction && condition.value > 1 ? 0.01 : 1;
  const std::string_view digits(std::as_const(amount).data(), rest);
  const std::size_t decimals = contains(digits, ".") ? digits.size() - digits.find('.') - 1 : 0;
  const double half_step = factor * std::pow(0.1, decimals) / 2;
  condition.value *= factor;
  if (is_fraction)
    condition.rounding = std::min(half_step, 0.005) + 1e-9;
  else if (condition.comparison.find_first_of("<>") == std::string::npos &&
           (decimals > 0 || metric.unit == Metric::Unit::milliseconds))
    condition.rounding = half_step;
  return true;
}

} // namespace

const Metric* metricCalled(std::string_view name) {
  const std::string plain = plainName(name);
  for (const Metric& metric : allMetrics())
    if (metric.key == plain || plainName(metric.heading) == plain)
      return &metric;
  return nullptr;
}

const Metric& requireMetric(std::string_view name, std::string_view other_choices) {
  if (const Metric* metric = metricCalled(name))
    return *metric;
  const std::string plain = plainName(name);
  const Metric* completed = nullptr;
  std::vector<std::string> begun;
  std::vector<std::string> all;
  for (const Metric& metric : allMetrics()) {
    all.push_back(namesText(metric));
    if (!plain.empty() && (metric.key.starts_with(plain) || plainName(metric.heading).starts_with(plain))) {
      completed = &metric;
      begun.emplace_back(metric.key);
    }
  }
  if (begun.size() == 1)
    return *completed;
  if (!begun.empty())
    throw Error("'{}' could mean several figures; use one of {}", trim(name), join(begun, ", "));
  throw Error("'{}' is no figure of a kernel; use one of {}{}", trim(name), other_choices, join(all, ", "));
}

bool isUnitOf(const Metric& metric, std::string_view word) { return suffixOf(metric, word) != nullptr; }

Condition Condition::parse(std::string_view text) {
  const std::size_t start = text.find_first_of(comparison_signs);
  // A shell takes an unquoted sign for a redirection.
  if (start == std::string_view::npos)
    throw Error("'{}' is no condition; write one such as 'registers>64' or 'occupancy<50%', in quotes", text);
  const std::size_t end = std::min(text.find_first_not_of(comparison_signs, start), text.size());
  Condition condition{&requireMetric(text.substr(0, start)), std::string(text.substr(start, end - start))};
  if (!contains(" < <= > >= = == != ", " " + condition.comparison + " "))
    throw Error("'{}' is no condition; compare with <, <=, >, >=, = or !=", text);
  if (!readAmount(text.substr(end), condition)) {
    std::vector<std::string> words;
    for (const Suffix& suffix : suffixes)
      if (suffix.unit == condition.metric->unit)
        words.emplace_back(suffix.word);
    throw Error("'{}' is no condition; it needs a number, as in {}, which may end in {}", text,
                exampleOf(*condition.metric), join(words, ", "));
  }
  return condition;
}

bool Condition::holds(const KernelResult& result) const {
  const std::optional<double> figure = metric->readAsListed(result);
  if (!figure)
    return false;
  const bool equal = std::abs(*figure - value) <= rounding;
  if (comparison == "!=")
    return !equal;
  // 0.01 has no exact binary form, so a strict test allows for the last digit.
  const double slack = std::abs(value) * 1e-12;
  return (contains(comparison, "=") && equal) || (contains(comparison, "<") && *figure < value - slack) ||
         (contains(comparison, ">") && *figure > value + slack);
}

} // namespace culens
