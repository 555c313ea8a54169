#include "analyzer/findings/launch_inputs.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace culens {
namespace {

std::optional<Extent> extentOf(Figure x, Figure y, Figure z) {
  return x > 0 && y > 0 && z > 0 ? std::optional(Extent{x.value_or(1), y.value_or(1), z.value_or(1)})
                                 : std::nullopt;
}

Figure floatingBits(std::string_view text, std::int64_t bytes) {
  double number = 0;
  if (text.ends_with('f') && !text.ends_with("inf"))
    text.remove_suffix(1);
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
      error != std::errc() || end != text.end())
    return std::nullopt;
  return bytes == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                                : std::bit_cast<std::int64_t>(number);
}

Figure argumentValue(const KernelArgument& argument, const std::string& text) {
  if (argument.kind == ValueKind::floating)
    return floatingBits(text, argument.bytes);
  const Figure number = text == "true" ? 1 : text == "false" ? 0 : parseInteger(text);
  if (argument.kind == ValueKind::pointer)
    return text == "null" || text == "nullptr" ? KernelArgument::null_pointer
           : number >= 0                       ? number
                                               : std::nullopt;
  // Whether the type has a sign is not recorded, so either reading of its bits will do.
  const std::int64_t bits = argument.kind == ValueKind::boolean ? 1 : argument.bytes * 8;
  return bits >= 63 || (number >= -(std::int64_t{1} << bits) / 2 && number < std::int64_t{1} << bits)
             ? number
             : std::nullopt;
}

} // namespace

const Launch* statedLaunchOf(const KernelResult& result) {
  const auto rank = [&](const Launch* written) {
    const Launch launch = asExecuted(*result.kernel, *written);
    const std::optional<Occupancy>& stated = result.occupancy;
    const std::optional<Extent> grid = extentOf(launch.grid_x, launch.grid_y, launch.grid_z);
    // Of the launches with that block and shared memory, the best known one, and then the largest.
    return std::tuple(stated && launch.threads() == stated->block,
                      stated && launch.dynamic_shared == stated->dynamic_shared, grid.has_value(),
                      std::ranges::count(launch.arguments.value_or(""), '='), grid,
                      launch.grid_formula.has_value());
  };
  return result.launches.empty() ? nullptr : std::ranges::max(result.launches, {}, rank);
}

std::vector<KernelArgument> argumentsOf(const KernelResult& result, const Launch* launch) {
  std::vector<KernelArgument> arguments;
  for (const KernelParameter& parameter : result.unit->facts->parameters)
    if (parameter.signature == result.kernel->signature)
      arguments.push_back({parameter.name, parameter.offset, parameter.bytes, parameter.kind});
  if (launch == nullptr || !launch->arguments)
    return arguments;
  for (std::string_view pair : split(*launch->arguments, ' ')) {
    const auto argument = std::ranges::find(arguments, consumeInteger(pair).value_or(-1), &KernelArgument::offset);
    if (argument != arguments.end() && consumePrefix(pair, "="))
      argument->value = parseInteger(pair);
  }
  return arguments;
}

LaunchInputs launchInputsOf(const KernelResult& result, const Settings& settings) {
  const Kernel& kernel = *result.kernel;
  const Launch* stated = statedLaunchOf(result);
  const ConfiguredLaunch configured = configuredLaunchOf(result, settings);
  const Launch launch = completed(asExecuted(kernel, stated != nullptr ? *stated : unseenLaunch()), configured);
  LaunchInputs inputs{.block = extentOf(launch.block_x, launch.block_y, launch.block_z),
                      .grid = extentOf(launch.grid_x, launch.grid_y, launch.grid_z),
                      .cluster = extentOf(launch.cluster_x, launch.cluster_y, launch.cluster_z),
                      .dynamic_shared = launch.dynamic_shared,
                      .arguments = argumentsOf(result, stated),
                      .grid_formula = launch.grid_formula};
  if (!inputs.dynamic_shared && kernel.uses_dynamic_shared == false)
    inputs.dynamic_shared = 0;
  for (const auto& [name, value] : configured.arguments)
    std::ignore = setArgument(inputs, name, value);
  return inputs;
}

OptionalText setArgument(LaunchInputs& inputs, std::string_view name, std::string_view value) {
  const auto argument = std::ranges::find(inputs.arguments, name, &KernelArgument::name);
  if (argument == inputs.arguments.end()) {
    std::vector<std::string> names;
    std::ranges::transform(inputs.arguments, std::back_inserter(names), &KernelArgument::name);
    return fmt::format("there is no parameter '{}'; {}", name,
                       names.empty() ? "none is known by name" : "there are " + join(names, ", "));
  }
  const Figure bits = argumentValue(*argument, lowercase(trim(value)));
  if (!bits) {
    constexpr std::array expected{"null, or a distance in bytes from an aligned address",
                                  "a whole number that fits its type", "true or false", "a number",
                                  "a whole number that fits its type"};
    return fmt::format("'{}' is no value for {}, which takes {}", value, name,
                       expected.at(static_cast<std::size_t>(argument->kind)));
  }
  argument->value = bits;
  return std::nullopt;
}

std::string argumentText(const KernelArgument& argument) {
  const std::int64_t value = argument.value.value_or(0);
  if (argument.kind == ValueKind::floating)
    return argument.bytes == sizeof(float)
               ? fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(value)))
               : fmt::format("{}", std::bit_cast<double>(value));
  if (argument.kind == ValueKind::boolean)
    return value != 0 ? "true" : "false";
  return argument.kind == ValueKind::pointer && value == KernelArgument::null_pointer ? "null"
                                                                                      : std::to_string(value);
}

} // namespace culens
