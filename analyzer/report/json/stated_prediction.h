#pragma once

// Predictions as reports and baseline files hold them: enough to compare them, without the code that they came
// from.

#include "analyzer/model/assessment.h"
#include "analyzer/model/prediction.h"

#include <nlohmann/json_fwd.hpp>

namespace culens {

struct JsonSlot;

/// Null without a prediction. It leaves out the lanes and the costs of single instructions.
[[nodiscard]] nlohmann::ordered_json predictionForReport(const KernelResult& result);
/// It leaves out places too, and the accesses that have their ideal cost.
[[nodiscard]] nlohmann::ordered_json predictionForBaseline(const Prediction& prediction);

/// Either form, as it is read.
struct StatedPrediction {
  Prediction prediction;
  std::optional<Bound> bound;
  std::vector<std::int64_t> block;
  std::vector<std::int64_t> grid;
  std::vector<std::string> assumed; ///< A baseline file has only the names of the assumptions,
  KeyedFigures hot_loop_mix;        ///< and only the counts of the hot loop.

  [[nodiscard]] JsonSlot member(std::string_view key);
  /// Gives it to the result. The result's unit keeps it alive.
  void attachTo(KernelResult& result, Unit& unit) const;
};

} // namespace culens
