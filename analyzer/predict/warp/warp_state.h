#pragma once

#include "analyzer/predict/warp/counts.h"

#include <map>

namespace culens::predict {

/// The inputs of a comparison at the last time that it ran.
struct Compared {
  Lanes left{};
  Lanes right{};
  Mask lanes = 0;        ///< Those that ran it with both inputs known.
  std::int64_t when = 0; ///< In the warp's steps.
};

struct WarpState {
  std::vector<Value> values;
  std::map<std::uint32_t, Value> local; ///< The known words of local memory, by their address.
  std::vector<Compared> compared;
  Counts counts;
  std::int64_t steps = 0;
};

} // namespace culens::predict
