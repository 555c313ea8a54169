#include "analyzer/formats/time_trace.h"

#include "analyzer/support/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace culens {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_costs_per_kind = 100;

struct Span {
  double start = 0;
  double duration = 0;
};

/// Time inside a span of the same name counts once.
double coveredMilliseconds(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::start);
  double covered = 0;
  double end = spans.front().start;
  for (const Span& span : spans) {
    covered += std::max(0.0, span.start + span.duration - std::max(end, span.start));
    end = std::max(end, span.start + span.duration);
  }
  return covered / 1000;
}

std::string templateName(const std::string& instantiation) {
  std::string name;
  int depth = 0;
  for (const char c : instantiation.substr(0, instantiation.find(" ["))) {
    const bool in_operator = depth == 0 && (name.ends_with("operator") || name.ends_with("operator<"));
    if (c == '<' && !in_operator)
      ++depth;
    else if (c == '>' && depth > 0)
      --depth;
    else if (depth == 0)
      name += c;
  }
  return name;
}

} // namespace

std::vector<FrontEndCost> parseTimeTrace(std::string_view json) {
  std::map<std::pair<CostKind, std::string>, std::vector<Span>> spans;
  std::vector<Span>* begun = nullptr;
  // Events are dropped as they are read: the trace of a template library has millions.
  const auto read_event = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth != 2 || event != Json::parse_event_t::object_end)
      return true;
    const std::string activity = value.value("name", "");
    const std::string detail = value.value(Json::json_pointer("/args/detail"), "");
    const Span span{value.value("ts", 0.0), value.value("dur", 0.0)};
    // Clang writes a header as a pair of events, one right after the other.
    if (activity == "Source" && value.value("ph", "") == "e" && begun != nullptr)
      begun->back().duration = span.start - begun->back().start;
    else if (activity == "Source")
      (begun = &spans[{CostKind::header, detail}])->push_back(span);
    else if (activity == "Processing Header File")
      spans[{CostKind::header, detail}].push_back(span);
    else if (activity.starts_with("Instantiating Template") || activity == "InstantiateFunction" ||
             activity == "InstantiateClass")
      spans[{CostKind::instantiation, templateName(detail)}].push_back(span);
    return false;
  };
  try {
    std::ignore = Json::parse(json, read_event);
  } catch (const Json::exception& failure) {
    throw Error("the compiler's time trace is unreadable: {}", failure.what());
  }

  std::vector<FrontEndCost> costs;
  costs.reserve(spans.size());
  for (auto& [key, occurrences] : spans)
    costs.push_back(
        {key.first, key.second, static_cast<int>(occurrences.size()), coveredMilliseconds(occurrences)});
  std::ranges::stable_sort(costs, std::greater(), &FrontEndCost::wall_ms);
  std::vector<FrontEndCost> costliest;
  std::map<CostKind, std::size_t> kept;
  for (FrontEndCost& cost : costs)
    if (++kept[cost.kind] <= max_costs_per_kind)
      costliest.push_back(std::move(cost));
  return costliest;
}

} // namespace culens
