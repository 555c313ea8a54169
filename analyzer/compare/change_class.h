#pragma once

// The one classification of changes. The terminal, every report and the dashboard count by it.

#include "analyzer/compare/comparison.h"

namespace culens {

/// `worse` and `better` are by spills, occupancy and the predicted cost of accesses. `resized` is a kernel whose
/// code grew or shrank by a large part while those stayed, and `slight` is any other change of its figures, its
/// code or its name.
enum class ChangeClass : std::uint8_t { worse, better, unmeasured, added, removed, resized, slight };
constexpr auto namesOf(ChangeClass /*tag*/) {
  return std::array{"worse", "better", "unmeasured", "added", "removed", "resized", "slight"};
}

[[nodiscard]] ChangeClass classOf(const KernelChange& change);
/// As it stands after a count: "not measured", "slightly changed".
[[nodiscard]] std::string_view labelOf(ChangeClass change_class);

/// Whether a reader should look at it: it is not slight, and not a kernel that came or went without harm.
[[nodiscard]] bool matters(const KernelChange& change);

/// Each kernel result is counted once: in its class, or as unchanged.
struct ChangeCounts {
  std::array<std::int64_t, namesOf(ChangeClass{}).size()> by_class{};
  std::int64_t unchanged = 0;

  [[nodiscard]] std::int64_t of(ChangeClass change_class) const {
    return by_class.at(static_cast<std::size_t>(change_class));
  }
  /// "2 worse, 1 better, 40 unchanged".
  [[nodiscard]] std::string text() const;
};

[[nodiscard]] ChangeCounts countChanges(const Comparison& comparison);

} // namespace culens
