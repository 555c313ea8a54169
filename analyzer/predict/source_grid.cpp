#include "analyzer/predict/source_grid.h"

#include "analyzer/occupancy/architectures.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens::predict {

SourceGrid::SourceGrid(const OptionalText& formula) {
  const std::string text = formula.value_or("");
  for (std::size_t axis = 0; const std::string_view part : split(text, ';')) {
    if (axis < axes_.size() && !trim(part).empty() && trim(part) != "?")
      axes_[axis].emplace(std::string(part));
    ++axis;
  }
}

bool SourceGrid::isWhole() const {
  return std::ranges::all_of(axes_, [](const auto& axis) { return axis.has_value(); });
}

bool SourceGrid::uses(const KernelArgument& argument) const {
  return std::ranges::any_of(axes_,
                             [&](const auto& axis) { return axis && axis->names().contains(argument.name); });
}

std::optional<Extent> SourceGrid::evaluate(const std::vector<KernelArgument>& arguments, Extent rest) const {
  constexpr Extent largest{INT32_MAX, max_grid_y_or_z, max_grid_y_or_z};
  const Expression::Lookup value_of = [&](const std::string& name) {
    const auto argument = std::ranges::find(arguments, name, &KernelArgument::name);
    if (argument == arguments.end() || !argument->value)
      throw Error("{} has no value", name);
    return *argument->value;
  };
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    try {
      if (const std::optional<Expression>& formula = axes_[axis])
        rest[axis] = formula->evaluate(value_of);
    } catch (const Error&) {
      return std::nullopt;
    }
    if (rest[axis] < 1 || rest[axis] > largest[axis])
      return std::nullopt;
  }
  return rest;
}

} // namespace culens::predict
