#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/prediction.h"

#include <map>

namespace culens {

enum class SettingKind : std::uint8_t { macro, constant, template_argument };
constexpr auto namesOf(SettingKind /*tag*/) { return std::array{"macro", "constant", "template-argument"}; }

/// A name whose values a sweep tries.
struct SweptSetting {
  std::string name;
  SettingKind kind{};
  std::vector<std::string> places; ///< `FILE:LINE` of each value that is replaced. None for the command line.
};

/// The kernel as really compiled with one attribute, or with other values of some settings.
struct Trial {
  OptionalText attribute;   ///< What to write on the kernel. Absent for the source as it stands.
  OptionalText definitions; ///< What to add to the command, such as `-DTILE=32`.
  /// One for each of the tuning's settings. For the source as it stands, one that it does not spell out is empty.
  std::vector<std::string> values;
  OptionalText instantiation; ///< Where the values make it another than the kernel that was asked for.
  Figure registers;
  Figure spill_stores; ///< With those of the functions that it calls.
  Figure spill_loads;
  Figure stack_bytes;
  Figure shared_bytes;
  Figure code_bytes;
  std::optional<Occupancy> occupancy;
  bool on_frontier = false; ///< No other trial has as many warps per SM and as few spills, and is better in one.

  std::optional<Extent> block; ///< These five are of its prediction.
  std::optional<Extent> grid;
  std::vector<Assumption> assumptions;
  Figure problem_bytes; ///< What the launch writes, or for a reduction what it reads.
  std::optional<Bound> bound;
  Figure rank; ///< 1 for the lowest bound. Bounds within 1% of each other share a rank.

  OptionalText error;
  OptionalText error_file;
  Figure error_line;

  [[nodiscard]] std::int64_t spills() const { return spill_stores.value_or(0) + spill_loads.value_or(0); }
};

struct Tuning {
  std::string kernel;
  std::string name;
  OptionalText file;
  Figure line;
  std::string arch;
  bool provisional = false;
  std::vector<Trial> trials; ///< The source as it stands comes first.
  OptionalText note;         ///< Why the trials tell nothing.
  std::vector<SweptSetting> settings;
  std::int64_t dropped = 0; ///< Combinations that failed a constraint, and were not compiled.
  /// Some trials come from slices. The unchanged slice was checked against its whole unit, but they were not.
  bool unchecked = false;
  OptionalText bound_note; ///< Why the trials have no bounds, or are not ranked by them.
  std::string short_name;

  /// Whether variants were tried, and none of them compiled.
  [[nodiscard]] bool failed() const {
    for (std::size_t index = 1; index < trials.size(); ++index)
      if (!trials[index].error)
        return false;
    return trials.size() > 1;
  }

  /// The trial with the most warps per SM of those that spill nothing; null if all spill.
  [[nodiscard]] const Trial* withoutSpills() const {
    for (const Trial& trial : trials)
      if (trial.on_frontier && trial.spills() == 0)
        return &trial;
    return nullptr;
  }
};

/// A longer row for a shared array, which was compiled and predicted.
struct Padding {
  std::string file; ///< Of the array's declaration.
  std::int64_t line = 0;
  std::size_t begin = 0; ///< The bytes of that file that `length` replaces.
  std::size_t end = 0;
  std::string length;      ///< The new length of a row, such as `33` or `TILE + 1`.
  std::string declarator;  ///< Such as `tile[32][33]`.
  std::int64_t before = 0; ///< The wavefronts of the accesses whose cost it changes.
  std::int64_t after = 0;
  Figure blocks_before; ///< Blocks per SM.
  Figure blocks_after;
  /// A line that takes the array's address, and so may rely on the old length of its rows.
  Figure address_taken_at;
};

/// What helps against the bank conflict of one access.
struct ConflictFix {
  std::optional<Padding> padding;
  std::string text; ///< A sentence, whether or not anything helps.
};

/// The keys point into the predictions, which have to outlive this.
using ConflictFixes = std::map<const Access*, ConflictFix>;

} // namespace culens
