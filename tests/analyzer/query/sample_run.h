#pragma once

#include "analyzer/model/assessment.h"

namespace culens {

/// An assessment of these units, with a result for each kernel and nothing derived.
inline Assessment assessmentOf(std::vector<Unit> units) {
  Assessment assessment{std::make_shared<const Run>(Run{.units = std::move(units)})};
  for (const Unit& unit : assessment.run->units)
    for (const Kernel& kernel : unit.facts->kernels)
      assessment.kernels.push_back({.unit = &unit, .kernel = &kernel});
  return assessment;
}

inline Unit unitOf(std::string file, std::vector<Kernel> kernels) {
  return {.name = {std::move(file)}, .facts = UnitFacts{.kernels = std::move(kernels)}};
}

} // namespace culens
