#include "analyzer/findings/access_costs.h"

#include "analyzer/predict/bound.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace culens {
namespace {

/// An access that starts in the middle of a sector takes 5 where 4 would do, and that is not worth a warning.
constexpr double least_waste = 1.5;
constexpr double least_share = 0.1;

double ratioOf(const Access& access) {
  return static_cast<double>(access.cost.value_or(0)) /
         static_cast<double>(std::max<std::int64_t>(access.ideal.value_or(0), 1));
}

bool lanesShareAnAddress(const Access& access) {
  return std::ranges::any_of(access.lanes,
                             [&](Figure lane) { return lane && std::ranges::count(access.lanes, lane) > 1; });
}

} // namespace

bool isWasteful(const Access& access) { return access.ideal > 0 && ratioOf(access) >= least_waste; }

bool isCostly(const Access& access) {
  return isWasteful(access) && access.depends_on.empty() && access.share >= least_share;
}

bool isPythonKernel(const Kernel& kernel) { return kernel.file && kernel.file->ends_with(".py"); }

std::string withCommas(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > (number < 0 ? 4U : 3U);)
    digits.insert(end -= 3, ",");
  return digits;
}

std::string roundedCount(std::int64_t number) {
  const auto value = static_cast<double>(number);
  if (value < 1e6)
    return withCommas(number);
  // Rounded down, since it is used for lower bounds.
  const double scale = value < 1e9 ? 1e6 : 1e9;
  return fmt::format("{:.1f} {}", std::floor(value / scale * 10) / 10, value < 1e9 ? "M" : "G");
}

std::string extentText(const Extent& extent) {
  const auto [x, y, z] = extent;
  return z != 1 ? fmt::format("{}×{}×{}", x, y, z) : y != 1 ? fmt::format("{}×{}", x, y) : std::to_string(x);
}

std::string ratioText(const Access& access) { return fmt::format("{:g}×", std::round(ratioOf(access) * 10) / 10); }

std::string accessName(const Access& access) {
  return fmt::format("{}{} {}", access.width > 0 ? fmt::format("{}-byte ", access.width) : "",
                     nameOf(access.space), nameOf(access.kind));
}

std::string anAccess(const Access& access) { return (access.width == 8 ? "an " : "a ") + accessName(access); }

std::string accessText(const Access& access) {
  if (access.basis == Basis::hardware)
    return "has its addresses made by the hardware";
  if (!access.cost || !access.ideal)
    return "has addresses that depend on data in memory";
  const std::string cost =
      fmt::format("takes {} {}{}", withCommas(*access.cost),
                  access.space == MemorySpace::shared ? "wavefront" : "sector", access.cost == 1 ? "" : "s");
  return access.cost <= access.ideal ? cost + ", which is the ideal"
                                     : fmt::format("{} where {} would do", cost, withCommas(*access.ideal));
}

std::string accessRemedy(const Kernel& kernel, const Access& access) {
  if (!isPythonKernel(kernel))
    return accessRemedy(access);
  return access.space == MemorySpace::global
             ? "Let the block's last dimension be contiguous in memory, and tell Triton where it is aligned "
               "(tl.multiple_of, tl.max_contiguous), so that it can use wider accesses."
             : "Triton lays out shared memory itself. Try another tile shape or number of warps.";
}

std::string accessRemedy(const Access& access) {
  if (access.space == MemorySpace::shared && access.kind == AccessKind::atomic && lanesShareAnAddress(access))
    return "Atomics on one word run one after the other, and no padding helps. Combine the warp's values first, "
           "and let one lane do the atomic.";
  if (access.space == MemorySpace::global)
    return "Let neighbouring threads touch neighbouring addresses: make threadIdx.x the fastest index, use wider "
           "loads and stores, or pass the data through shared memory.";
  if (const std::optional<Swizzle>& swizzle = access.swizzle)
    return fmt::format("Pad the array's rows, or index its {}-byte elements by `i ^ ((i >> {}) & {})` in all its "
                       "accesses, which takes this one to {} wavefronts.",
                       swizzle->element_bytes, swizzle->shift, swizzle->mask, withCommas(swizzle->cost));
  return "Let neighbouring threads touch neighbouring words, or pad the array's rows so that a column falls into "
         "different banks.";
}

std::string assumptionsText(const Prediction& prediction, std::size_t most) {
  std::vector<std::string> parts;
  for (const Assumption& assumption : prediction.assumptions)
    if (parts.size() < most)
      parts.push_back(assumption.name + " = " + assumption.value);
  const std::size_t rest = prediction.assumptions.size() - parts.size();
  return join(parts, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string boundSentence(const Prediction& prediction, const Bound& bound) {
  const std::string time = bound.microseconds < 1000 ? fmt::format("{:.3g} µs", bound.microseconds)
                                                     : fmt::format("{:.3g} ms", bound.microseconds / 1000);
  std::string sentence = fmt::format("At least {} cycles ({}) on {}. The limit is {}", roundedCount(bound.cycles),
                                     time, bound.gpu, predict::unitText(bound.unit));
  const MemorySpace space = bound.unit == "l1" ? MemorySpace::shared : MemorySpace::global;
  const auto share_of_limit = [&](const Access& access) {
    return access.space == space && isWasteful(access) ? access.share : 0;
  };
  const auto worst = std::ranges::max_element(prediction.accesses, {}, share_of_limit);
  if ((bound.unit == "l1" || bound.unit == "l2") && worst != prediction.accesses.end() &&
      share_of_limit(*worst) >= least_share)
    sentence += fmt::format(", and {:.0f}% of that is {}{}", worst->share * 100,
                            space == MemorySpace::shared ? "bank conflicts" : "uncoalesced access",
                            worst->line ? fmt::format(" on line {}", *worst->line) : "");
  return sentence + ".";
}

std::string loopText(const LoopSummary& loop, std::size_t most) {
  std::vector<std::string> parts;
  int rest = 0;
  for (const MixEntry& entry : loop.mix) {
    // A loop is judged by its loads and stores, however few they are.
    const bool moves_data = entry.category.starts_with("LD") || entry.category.starts_with("ST");
    if (parts.size() < most || moves_data)
      parts.push_back(fmt::format("{} {}", entry.instructions, entry.category));
    else
      rest += entry.instructions;
  }
  return join(parts, ", ") + (rest > 0 ? fmt::format(", {} other", rest) : "");
}

} // namespace culens
