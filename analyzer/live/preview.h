#pragma once

#include "analyzer/live/live_result.h"

namespace culens {

/// New figures for some kernels of one target. Targets and lines are those of the whole unit.
struct Preview {
  std::vector<Kernel> kernels;
  std::vector<DeviceFunction> functions;
  std::vector<SliceCode> code; ///< For each of the kernels.
  /// By the id of an instantiation that the whole unit lacks: the one that the edit has turned into it.
  std::map<std::string, Kernel> replaced;
  bool launch_may_differ = false; ///< The edit goes beyond kernels and device functions.
  double compiler_ms = 0;         ///< In cicc and ptxas.

  /// Puts these figures in place of the whole unit's, and drops evidence that they contradict.
  void applyTo(UnitFacts& whole) const;
};

} // namespace culens
