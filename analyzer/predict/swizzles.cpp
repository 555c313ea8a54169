#include "analyzer/predict/swizzles.h"

#include <algorithm>

namespace culens::predict {
namespace {

constexpr int widest_shift = 10;

struct Array {
  AddressRange range;
  std::set<std::size_t> sites;
  int element_bytes = 4; ///< What one lane moves at once has to stay together.
};

/// The sites whose addresses overlap with the line's, directly or through each other.
Array arrayAround(const Program& program, const Survey& survey, const LineAccess& line) {
  Array array;
  const auto join = [&](std::size_t site) {
    array.sites.insert(site);
    array.range.add(survey.sites[site].range.lowest);
    array.range.add(survey.sites[site].range.highest);
    array.element_bytes = std::max(array.element_bytes, survey.sites[site].worst.width);
  };
  std::ranges::for_each(line.sites, join);
  for (std::size_t before = 0; before != array.sites.size();) {
    before = array.sites.size();
    for (std::size_t site = 0; site < survey.sites.size(); ++site)
      if (const AddressRange& range = survey.sites[site].range; program.sites[site].space == MemorySpace::shared &&
                                                                range.lowest <= array.range.highest &&
                                                                range.highest >= array.range.lowest)
        join(site);
  }
  return array;
}

Request swizzled(Request request, const Array& array, const Swizzle& swizzle) {
  const auto start = static_cast<std::uint32_t>(array.range.lowest) & ~127U;
  const auto bytes = static_cast<std::uint32_t>(swizzle.element_bytes);
  for (std::uint32_t& address : request.addresses)
    address = (address - start) ^ ((((address - start) / bytes >> swizzle.shift) & swizzle.mask) * bytes);
  return request;
}

} // namespace

std::optional<Swizzle> findSwizzle(const Program& program, const Survey& survey, const LineAccess& line) {
  const Array array = arrayAround(program, survey, line);
  for (int bits = 1; array.element_bytes << bits <= 128; ++bits)
    for (int shift = bits; shift <= widest_shift; ++shift) {
      const Swizzle swizzle{array.element_bytes, shift, (1 << bits) - 1, *line.access.ideal};
      const auto holds = [&](auto&& sites, auto is_good) {
        return std::ranges::all_of(sites, [&](std::size_t site) {
          const auto check = [&](const Request& request) {
            return is_good(request, sharedCost(swizzled(request, array, swizzle)));
          };
          return check(survey.sites[site].worst) && std::ranges::all_of(survey.sites[site].examples, check);
        });
      };
      if (holds(line.sites,
                [](const Request& /*request*/, RequestCost after) { return after.cost == after.ideal; }) &&
          holds(array.sites,
                [](const Request& request, RequestCost after) { return after.cost <= sharedCost(request).cost; }))
        return swizzle;
    }
  return std::nullopt;
}

} // namespace culens::predict
