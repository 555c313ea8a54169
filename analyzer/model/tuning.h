#pragma once

#include "analyzer/model/assessment.h"

namespace culens {

/// The kernel as really compiled with one attribute, or with other values of macros.
struct Trial {
  OptionalText attribute;     ///< What to write on the kernel. Absent for the source as it stands.
  OptionalText definitions;   ///< What to add to the command, such as `-DTILE=32`.
  OptionalText instantiation; ///< Where the definitions make it another than the kernel that was asked for.
  Figure registers;
  Figure spill_stores; ///< With those of the functions that it calls.
  Figure spill_loads;
  Figure stack_bytes;
  Figure shared_bytes;
  Figure code_bytes;
  std::optional<Occupancy> occupancy;
  bool on_frontier = false; ///< No other trial has as many warps per SM and as few spills, and is better in one.
  OptionalText error;
};

struct Tuning {
  std::string kernel;
  std::string name;
  OptionalText file;
  Figure line;
  std::string arch;
  bool provisional = false;
  std::vector<Trial> trials; ///< The source as it stands comes first.
  OptionalText note;

  /// The trial with the most warps per SM of those that spill nothing; null if all spill.
  [[nodiscard]] const Trial* withoutSpills() const {
    for (const Trial& trial : trials)
      if (trial.on_frontier && trial.spill_stores == 0 && trial.spill_loads == 0)
        return &trial;
    return nullptr;
  }
};

} // namespace culens
