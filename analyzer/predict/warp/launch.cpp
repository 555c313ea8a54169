#include "analyzer/predict/warp/launch.h"

#include "analyzer/predict/warp/arithmetic.h"
#include "analyzer/support/text.h"

namespace culens::predict {
namespace {

constexpr std::uint32_t stack_top = 0x00ff'0000;
constexpr int literal_bank = 2;
constexpr int address_bank = 4; ///< Of variables in global memory.

/// In the middle of the lower half's range, so that an offset of either sign seldom carries.
std::uint64_t bufferAddress(std::uint64_t number) { return number << buffer_shift | 0x4000'0000; }

std::optional<std::uint64_t> bitsOf(const KernelArgument& argument) {
  if (argument.kind != ValueKind::pointer)
    return argument.value;
  if (argument.value == KernelArgument::null_pointer)
    return 0;
  return bufferAddress(1 + static_cast<std::uint64_t>(argument.offset) / 8) +
         static_cast<std::uint64_t>(argument.value.value_or(0));
}

/// What the driver puts before the parameters.
std::optional<std::uint64_t> driverWord(const ConcreteLaunch& launch, std::int64_t offset) {
  const int sm = launch.facts->sm;
  if (const std::int64_t at = offset - blockSizeOffset(sm); at >= 0 && at < 12)
    return launch.block[at / 4];
  if (const std::int64_t at = offset - gridSizeOffset(sm); at >= 0 && at < 12)
    return launch.grid_is_known ? std::optional(launch.grid[at / 4]) : std::nullopt;
  if (sm >= 100)
    return offset == 0x37c ? std::optional(stack_top) : std::nullopt;
  switch (offset) {
  case 0x18:
  case 0x20: return 0;
  case 0x1c: return shared_window;
  case 0x24: return local_window;
  case 0x28: return stack_top;
  case 0x2c: return launch.dynamic_shared;
  default: return std::nullopt;
  }
}

std::optional<std::uint8_t> byteAt(const ConcreteLaunch& launch, const Constant& bank, std::int64_t offset) {
  const auto byte_of = [](std::optional<std::uint64_t> bits, std::int64_t byte) {
    return bits ? std::optional(static_cast<std::uint8_t>(*bits >> (8 * byte))) : std::nullopt;
  };
  const KernelFacts& facts = *launch.facts;
  if (offset < 0)
    return std::nullopt;
  if (bank.bank == address_bank)
    return byte_of(bufferAddress(0x10000 + static_cast<std::uint64_t>(offset) / 8), offset % 8);
  if (bank.bank == literal_bank && bank.section < std::ssize(facts.constant_banks) &&
      offset < std::ssize(facts.constant_banks[bank.section]))
    return static_cast<std::uint8_t>(facts.constant_banks[bank.section][offset]);
  if (bank.bank != 0)
    return std::nullopt;
  if (offset < facts.parameter_base)
    return byte_of(driverWord(launch, offset - offset % 4), offset % 4);
  for (const KernelArgument& argument : launch.arguments)
    if (const std::int64_t byte = offset - facts.parameter_base - argument.offset;
        byte >= 0 && byte < std::min<std::int64_t>(argument.bytes, 8))
      return byte_of(bitsOf(argument), byte);
  return std::nullopt;
}

} // namespace

Mask ConcreteLaunch::lanesOf(std::int64_t warp) const {
  return all_lanes >> (warp_size - std::min<std::int64_t>(threads() - warp * warp_size, warp_size));
}

std::optional<std::uint32_t> ConcreteLaunch::read(const Constant& constant, std::int64_t offset) const {
  if (constant.kind == Constant::Kind::number)
    return static_cast<std::uint32_t>(constant.value);
  if (constant.kind == Constant::Kind::symbol)
    return static_cast<std::uint32_t>(bufferAddress(0x20000 + std::hash<std::string>()(constant.name) % 0x10000) >>
                                      32);
  std::uint32_t word = 0;
  for (int byte = 0; byte < constant.bytes; ++byte) {
    const auto bits = byteAt(*this, constant, constant.value + offset + byte);
    if (!bits)
      return std::nullopt;
    word |= std::uint32_t{*bits} << (8 * byte);
  }
  const int unused = 32 - 8 * constant.bytes;
  return constant.is_signed ? static_cast<std::uint32_t>(static_cast<std::int32_t>(word << unused) >> unused)
                            : word;
}

Value ConcreteLaunch::special(std::string_view name, const WarpPlace& place) const {
  Value value;
  const auto give = [&](auto function) { fillLanes(value, all_lanes, function); };
  const auto axis = static_cast<std::size_t>(name.back() - 'X');
  if (name.starts_with("SR_TID.") && axis < 3) {
    const auto below = static_cast<std::uint32_t>(axis == 0 ? 1 : axis == 1 ? block[0] : block[0] * block[1]);
    const auto size = static_cast<std::uint32_t>(block[axis]);
    give([&](int lane) { return static_cast<std::uint32_t>(place.warp * warp_size + lane) / below % size; });
  } else if (name.starts_with("SR_CTAID.") && axis < 3) {
    give([&](int /*lane*/) { return place.block[axis]; });
  } else if (name == "SR_LANEID") {
    give([](int lane) { return lane; });
  } else if (name.size() == 9 && name.ends_with("MASK")) { // Such as SR_LTMASK.
    give([&](int lane) {
      const Mask own = lane_bits[lane];
      return (name[3] == 'L' ? own - 1 : name[3] == 'G' ? ~(own | (own - 1)) : 0) | (name[4] == 'T' ? 0 : own);
    });
  } else if (name == "SR_CgaCtaId") {
    const auto within = [&](int at) { return place.block[at] % cluster[at]; };
    give([&](int /*lane*/) { return within(0) + cluster[0] * (within(1) + cluster[1] * within(2)); });
  } else if (name == "SR_SWINHI" || name == "SRZ") {
    value = Value::of(name == "SRZ" ? 0 : shared_window);
  }
  return value;
}

} // namespace culens::predict
