#pragma once

// Prices the requests of a launch's warps, and keeps what explains them.

#include "analyzer/predict/program/request_cost.h"
#include "analyzer/predict/warp/launch.h"
#include "analyzer/predict/warp/warp_state.h"

#include <limits>

namespace culens::predict {

struct AddressRange {
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;

  void add(std::uint64_t address) {
    lowest = std::min(lowest, address);
    highest = std::max(highest, address);
  }
  [[nodiscard]] bool empty() const { return lowest > highest; }
};

struct Fault {
  WarpPlace place;
  std::int64_t offset = 0;
};

struct SiteLog {
  Request worst; ///< The first of those that cost most above their ideal.
  RequestCost worst_cost;
  std::vector<Request> examples; ///< A few with different patterns, for shared memory.
  AddressRange range;
  AddressRange range_in_block;
  std::optional<Fault> misaligned;
  std::optional<Fault> out_of_bounds;

  /// Most requests repeat the pattern of the one before at another place, and so have its cost.
  Request last_pattern;
  RequestCost last_cost;
};

/// The low and the high words of the address that a step names in each lane.
struct Addresses {
  Value low;
  Lanes high{};
};
[[nodiscard]] Addresses addressesOf(const Step& step, const Value* values);

class MemoryLog {
public:
  MemoryLog(const Program& program, const ConcreteLaunch& launch);

  /// Counts the request that `lanes` make. `unsure` lanes may or may not take part.
  void request(const Step& step, Mask lanes, Mask unsure, const WarpPlace& place, WarpState& state);

  std::vector<SiteLog> sites;

private:
  RequestCost price(const Site& site, const Request& request, SiteLog& log, const WarpPlace& place) const;

  const Program& program_;
  std::uint32_t shared_start_;
  std::optional<std::int64_t> shared_bytes_;
};

} // namespace culens::predict
