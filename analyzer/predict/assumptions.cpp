#include "analyzer/predict/assumptions.h"

#include "analyzer/predict/program/dependences.h"
#include "analyzer/predict/source_grid.h"
#include "analyzer/predict/warp/interpreter.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace culens::predict {
namespace {

constexpr std::int64_t usual_threads = 256;
constexpr std::int64_t usual_size = 4096;
constexpr std::int64_t least_size = 1024;
constexpr std::int64_t largest_size = std::int64_t{1} << 30;
constexpr std::int64_t least_side = 256;
constexpr std::int64_t largest_side = 32'768;
constexpr std::int64_t usual_depth = 4;
constexpr std::int64_t probe_steps = 2000;

/// The offsets of the constants that lie among the parameters.
std::set<std::int64_t> parameterOffsets(const Program& program, const KernelFacts& facts,
                                        const std::set<Slot>& slots) {
  std::set<std::int64_t> offsets;
  for (const Slot slot : slots)
    if (const Constant& constant = program.constantAt(slot);
        constant.kind == Constant::Kind::bank && constant.bank == 0 && constant.value >= facts.parameter_base)
      offsets.insert(constant.value - facts.parameter_base);
  return offsets;
}

bool covers(const KernelArgument& argument, std::int64_t offset) {
  return offset >= argument.offset && offset < argument.offset + argument.bytes;
}

/// Gives a type to each needed byte of the parameters that has none.
std::vector<KernelArgument> typedArguments(const Program& program, const KernelFacts& facts,
                                           const std::vector<KernelArgument>& given) {
  std::vector<KernelArgument> typed = given;
  std::erase_if(typed, [](const KernelArgument& argument) {
    return argument.kind == ValueKind::opaque && (!argument.value || argument.bytes > 8);
  });
  std::optional<std::set<std::int64_t>> pointer_halves;
  std::set<std::int64_t> number_halves;
  for (const std::int64_t offset : parameterOffsets(program, facts, program.needed_constants)) {
    const auto has_type = [&](std::int64_t at) {
      return std::ranges::any_of(typed, [&](const KernelArgument& argument) { return covers(argument, at); });
    };
    if (has_type(offset))
      continue;
    if (!pointer_halves) {
      pointer_halves = parameterOffsets(program, facts, pointerHalves(program));
      number_halves = parameterOffsets(program, facts, numberHalves(program));
    }
    const auto whole = std::ranges::find_if(given, [&](const auto& argument) { return covers(argument, offset); });
    KernelArgument part{.offset = offset, .bytes = offset % 4 == 0 ? 4 : 1, .kind = ValueKind::integer};
    const std::int64_t pair = offset - offset % 8;
    const bool is_pointer = pointer_halves->contains(pair + 4);
    if (!has_type(pair) && !has_type(pair + 4) &&
        (is_pointer || number_halves.contains(pair + 4) ||
         (whole != given.end() && whole->bytes == 8 && whole->offset == pair)))
      part = {.offset = pair, .bytes = 8, .kind = is_pointer ? ValueKind::pointer : ValueKind::integer};
    if (whole != given.end())
      part.bytes = std::min(part.bytes, whole->offset + whole->bytes - part.offset);
    part.name = whole == given.end()         ? fmt::format("parameters+{}", part.offset)
                : whole->bytes == part.bytes ? whole->name
                                             : fmt::format("{}+{}", whole->name, part.offset - whole->offset);
    typed.push_back(std::move(part));
  }
  return typed;
}

/// Which of x, y and z the code needs of a special register such as `SR_TID`.
std::array<bool, 3> axesRead(const Program& program, std::string_view special) {
  std::array<bool, 3> read{};
  for (const Slot slot : program.needed_constants)
    for (int axis = 0; axis < 3; ++axis)
      read[axis] |= program.constantAt(slot).name == fmt::format("{}.{}", special, "XYZ"[axis]);
  return read;
}

Extent assumeBlock(const Program& program, const KernelFacts& facts) {
  const std::int64_t threads = std::clamp<std::int64_t>(facts.max_threads.value_or(usual_threads), 1, 1024);
  if (axesRead(program, "SR_TID")[1] && threads % warp_size == 0)
    return {warp_size, threads / warp_size, 1};
  return {threads, 1, 1};
}

std::int64_t assumedValue(const KernelArgument& argument, std::int64_t size) {
  if (argument.kind == ValueKind::floating)
    return argument.bytes == 8   ? std::bit_cast<std::int64_t>(1.0)
           : argument.bytes == 4 ? std::bit_cast<std::int32_t>(1.0F)
                                 : 0;
  return argument.bytes == 1 ? 1 : argument.bytes == 2 ? std::min(size, usual_size) : size;
}

/// Whether the grid's last block finds anything to do, as it should if the sizes fit the grid.
bool lastBlockWorks(const Program& program, const ConcreteLaunch& launch) {
  Interpreter interpreter(program, launch, {.steps = probe_steps});
  const Counts& counts = interpreter.run({{launch.grid[0] - 1, launch.grid[1] - 1, launch.grid[2] - 1}}).counts;
  for (std::size_t site = 0; site < program.sites.size(); ++site)
    if (counts.at(site, Counts::requests) + counts.at(site, Counts::data_requests) > 0)
      return true;
  return !interpreter.doubts.gave_up_at.empty();
}

/// The side of the matrix that an assumed grid covers: the largest given number that could be one.
std::int64_t matrixSide(const std::vector<KernelArgument>& arguments) {
  std::int64_t side = 0;
  for (const KernelArgument& argument : arguments)
    if (argument.kind == ValueKind::integer && argument.value >= least_side && argument.value <= largest_side)
      side = std::max(side, *argument.value);
  return side > 0 ? side : usual_size;
}

/// Grids, each with a value for all sizes, in the order in which they are tried.
std::vector<std::pair<Extent, std::int64_t>> candidates(const Program& program, const AssumedLaunch& assumed) {
  const Extent& block = assumed.launch.block;
  std::vector<std::pair<Extent, std::int64_t>> tried;
  if (!assumed.grid_is_assumed) {
    const Extent& grid = assumed.launch.grid;
    std::int64_t size = std::max(
        {grid[1] > 1 ? least_side : least_size, grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]});
    for (; tried.size() < 12; size = std::min(size * 2, largest_size))
      tried.emplace_back(grid, std::min(size, largest_size));
    return tried;
  }
  const auto axes = axesRead(program, "SR_CTAID");
  if (!axes[1] && !axes[2]) {
    // First a block for each row, and then one for each piece of a long array.
    const Extent grid{axes[0] ? usual_size : 1, 1, 1};
    tried.emplace_back(grid, usual_size);
    for (std::int64_t each = 1; each <= 32; each *= 2)
      tried.emplace_back(grid, usual_size * assumed.launch.threads() * each);
    return tried;
  }
  const std::int64_t side = matrixSide(assumed.launch.arguments);
  for (std::int64_t tile = 1; tile <= 1024; tile *= 2) {
    const auto blocks = [&](int axis) { return axes[axis] ? (side - 1) / std::max(tile, block[axis]) + 1 : 1; };
    if (const Extent grid{blocks(0), blocks(1), axes[2] ? usual_depth : 1};
        tried.empty() || tried.back().first != grid)
      tried.emplace_back(grid, side);
  }
  return tried;
}

/// One value for all the sizes from which the source works out the grid. It rests on how fast the grid grows, and
/// not on its tiles, so that variants with other tiles get the same problem.
std::optional<std::int64_t> sizeForGrid(const std::function<std::optional<Extent>(std::int64_t)>& grid_at) {
  constexpr std::int64_t array_length = 1 << 20;
  constexpr double elements_log2 = 24;
  // A row gets at least a warp, and an element at most a thread.
  constexpr double most_blocks_of_an_array = double{usual_size} / warp_size;
  const auto blocks_at = [&](std::int64_t size) {
    const Extent grid = grid_at(size).value_or(Extent{});
    return static_cast<double>(grid[0]) * static_cast<double>(grid[1]) * static_cast<double>(grid[2]);
  };
  // A product of many sizes is only a possible grid if they are small.
  std::int64_t size = usual_size;
  while (size > 1 && (blocks_at(size) == 0 || blocks_at(size * 2) == 0))
    size /= 2;
  if (size == 1)
    return std::nullopt;
  const double dimensions = std::round(std::log2(blocks_at(size * 2) / blocks_at(size)));
  if (dimensions > 2)
    return std::min(size, std::int64_t{1} << static_cast<int>(elements_log2 / dimensions));
  const bool is_array = dimensions < 2 && blocks_at(size) <= most_blocks_of_an_array;
  return is_array && blocks_at(array_length) > blocks_at(size) ? array_length : size;
}

std::string valueText(const KernelArgument& argument) {
  if (argument.kind == ValueKind::boolean)
    return argument.value == 0 ? "false" : "true";
  return argument.kind == ValueKind::floating && argument.value != 0 ? "1" : std::to_string(*argument.value);
}

} // namespace

std::vector<Assumption> AssumedLaunch::assumptions() const {
  const auto text = [](const Extent& extent) { return fmt::format("{},{},{}", extent[0], extent[1], extent[2]); };
  std::vector<Assumption> named;
  if (block_is_assumed)
    named.push_back({"block", text(launch.block)});
  if (grid_is_assumed)
    named.push_back({"grid", text(launch.grid)});
  for (const std::size_t index : assumed_arguments)
    named.push_back({launch.arguments[index].name, valueText(launch.arguments[index])});
  return named;
}

AssumedLaunch completeLaunch(const Program& program, const KernelFacts& facts, const LaunchInputs& inputs) {
  // The GPU refuses other sizes, and `launch-will-fail` says so.
  const auto usable = [](const std::optional<Extent>& extent, double most) {
    return extent && std::ranges::min(*extent) > 0 &&
           static_cast<double>((*extent)[0]) * static_cast<double>((*extent)[1]) *
                   static_cast<double>((*extent)[2]) <=
               most;
  };
  const auto block = usable(inputs.block, 1024) ? inputs.block : facts.required_threads;
  const SourceGrid formula(inputs.grid ? std::nullopt : inputs.grid_formula);
  const auto grid = formula.isWhole() ? formula.evaluate(inputs.arguments) : inputs.grid;
  AssumedLaunch assumed{.block_is_assumed = !usable(block, 1024), .grid_is_assumed = !usable(grid, 0x1p48)};
  ConcreteLaunch& launch = assumed.launch;
  launch.facts = &facts;
  launch.block = assumed.block_is_assumed ? assumeBlock(program, facts) : *block;
  launch.grid = assumed.grid_is_assumed ? launch.grid : *grid;
  launch.cluster = usable(inputs.cluster, 1024) ? *inputs.cluster : launch.cluster;
  launch.dynamic_shared = inputs.dynamic_shared;
  launch.arguments = typedArguments(program, facts, inputs.arguments);

  const std::set<std::int64_t> needed = parameterOffsets(program, facts, program.needed_constants);
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const KernelArgument& argument = launch.arguments[index];
    const auto read = needed.lower_bound(argument.offset);
    const bool indexed = program.indexed_from && facts.parameter_base + argument.offset >= *program.indexed_from;
    if (!argument.value && argument.kind != ValueKind::pointer &&
        (indexed || formula.uses(argument) || (read != needed.end() && covers(argument, *read))))
      assumed.assumed_arguments.push_back(index);
  }
  if (!assumed.grid_is_assumed && assumed.assumed_arguments.empty())
    return assumed;

  const auto set_sizes = [&](std::int64_t size) -> const std::vector<KernelArgument>& {
    for (const std::size_t index : assumed.assumed_arguments)
      launch.arguments[index].value = assumedValue(launch.arguments[index], size);
    return launch.arguments;
  };
  const auto grid_at = [&](std::int64_t size) { return formula.evaluate(set_sizes(size)); };
  const auto adopt = [&](const std::pair<Extent, std::int64_t>& candidate) {
    launch.grid = formula.evaluate(set_sizes(candidate.second), candidate.first).value_or(candidate.first);
    return lastBlockWorks(program, launch);
  };
  if (const auto size = assumed.grid_is_assumed && formula.isWhole() ? sizeForGrid(grid_at) : std::nullopt;
      size && adopt({launch.grid, *size}))
    return assumed;
  const auto tried = candidates(program, assumed);
  if (std::ranges::none_of(tried, adopt))
    adopt(tried.front());
  return assumed;
}

std::int64_t otherValueOf(const KernelArgument& argument) {
  return argument.kind == ValueKind::floating || argument.value == 1 ? 0 : 1;
}

std::vector<Extent> otherShapesOf(const Extent& block) {
  const std::int64_t threads = block[0] * block[1];
  if (block[1] == 1)
    return {};
  return {{threads, 1, 1}, {16, threads / 16, 1}, {1, threads, 1}};
}

} // namespace culens::predict
