#include "analyzer/predict/program/request_cost.h"

#include <algorithm>

namespace culens::predict {
namespace {

constexpr int row_bytes = 128; ///< 32 banks of 4 bytes, and also a line of the L1 cache.
constexpr int sector_bytes = 32;

/// The distinct pieces of some lanes' addresses, in order.
struct Pieces {
  Pieces(const Request& request, Mask lanes, int piece_bytes, bool keeps_repeats = false) {
    const int shift = std::countr_zero(static_cast<unsigned>(piece_bytes));
    forEachLane(lanes, [&](int lane) { numbers[count++] = request.addresses[lane] >> shift; });
    if (!std::is_sorted(numbers.begin(), numbers.begin() + count))
      std::sort(numbers.begin(), numbers.begin() + count);
    if (!keeps_repeats)
      count = static_cast<int>(std::unique(numbers.begin(), numbers.begin() + count) - numbers.begin());
  }

  /// How many distinct spans they lie in, if a span has `pieces` pieces.
  [[nodiscard]] int spans(std::uint32_t pieces) const {
    int found = 0;
    for (int index = 0; index < count; ++index)
      found += index == 0 || (numbers[index] ^ numbers[index - 1]) >= pieces ? 1 : 0;
    return found;
  }
  [[nodiscard]] int mostInOneBank(std::uint32_t bank_count) const {
    std::array<int, warp_size> in_bank{};
    for (int index = 0; index < count; ++index)
      ++in_bank[numbers[index] & (bank_count - 1)];
    return std::ranges::max(in_bank);
  }

  Lanes numbers{};
  int count = 0;
};

bool pairsWith(const Request& request, int partner) {
  return (request.active & lanesWhere([&](int lane) {
            return hasLane(request.active, lane ^ partner) &&
                   request.addresses[lane] != request.addresses[lane ^ partner];
          })) == 0;
}

int dividedRoundingUp(int number, int by) { return (number + by - 1) / by; }

} // namespace

int lanesInGroup(const Request& request) {
  if (request.width <= 4)
    return warp_size;
  return row_bytes / request.width *
         (request.service == Service::load && (pairsWith(request, 1) || pairsWith(request, 2)) ? 2 : 1);
}

RequestCost sharedCost(const Request& request) {
  const int piece_bytes = std::max(request.width, 4);
  const int group = lanesInGroup(request);
  RequestCost total;
  for (int first = 0; first < warp_size; first += group) {
    const Pieces pieces(request, request.active & (all_lanes >> (warp_size - group) << first), piece_bytes,
                        request.service == Service::one_by_one);
    total.cost += pieces.mostInOneBank(static_cast<std::uint32_t>(row_bytes / piece_bytes));
    total.ideal += pieces.count > 0 ? 1 : 0;
  }
  total.wavefronts = total.cost;
  return total;
}

RequestCost globalCost(const Request& request) {
  const Pieces pieces(request, request.active, request.width);
  const int sectors = pieces.spans(static_cast<std::uint32_t>(sector_bytes / request.width));
  const int lines = pieces.spans(static_cast<std::uint32_t>(row_bytes / request.width));
  // The cache looks up four lines in a cycle, and a load then reads them from the same banks as shared memory.
  const int in_banks = request.service == Service::load
                           ? sharedCost(request).cost
                           : dividedRoundingUp(pieces.count * request.width, row_bytes);
  return {.cost = sectors,
          .ideal =
              std::min(sectors, dividedRoundingUp(std::popcount(request.active) * request.width, sector_bytes)),
          .wavefronts = std::max(dividedRoundingUp(lines, 4), in_banks)};
}

Request matrixRequest(const Lanes& rows, int width) {
  return {.addresses = rows, .active = all_lanes >> (warp_size - 2 * width), .width = 16};
}

} // namespace culens::predict
