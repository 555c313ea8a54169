#pragma once

#include "analyzer/predict/accesses.h"

namespace culens::predict {

/// An XOR of an element's index that removes the access's bank conflicts, and adds none to the other accesses of
/// the same array. It is tried on example requests of each.
[[nodiscard]] std::optional<Swizzle> findSwizzle(const Program& program, const Survey& survey,
                                                 const LineAccess& line);

} // namespace culens::predict
