#pragma once

// A kernel's figures can depend on the other kernels of its unit. This is how a slice makes up for their absence,
// and how to tell that it cannot.

#include "analyzer/formats/names.h"
#include "analyzer/model/facts.h"

#include <set>

namespace culens {

struct SliceOrder {
  std::vector<ReadableName> kernels;
  /// In a unit that has dynamic shared memory, every kernel's static part is padded to its alignment.
  std::int64_t dynamic_alignment = 0;
  std::set<std::string> callees; ///< The functions that the whole unit did not inline.
};

/// Zero if the module has no dynamic shared memory.
[[nodiscard]] std::int64_t dynamicAlignmentOf(std::string_view ptx);
/// No less than that of the module that this text will give.
[[nodiscard]] std::int64_t dynamicAlignmentBound(std::string_view preprocessed);

/// For kernels of one target. It adds the other callers of their callees, since cicc fits a function to all of its
/// calls.
[[nodiscard]] SliceOrder orderSlice(const UnitFacts& whole, const std::vector<const Kernel*>& kernels,
                                    std::int64_t dynamic_alignment);

/// Text to follow the slice.
[[nodiscard]] std::string standInsFor(const SliceOrder& order);

/// Why the whole unit may give other figures than the slice with this PTX.
[[nodiscard]] OptionalText doubtAbout(std::string_view ptx, const SliceOrder& order, bool relocatable);

} // namespace culens
