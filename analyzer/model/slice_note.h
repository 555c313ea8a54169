#pragma once

namespace culens {

/// The note of a target that was compiled from a slice.
inline constexpr const char* slice_not_checked = "it was compiled from a slice, and not checked against its unit";

} // namespace culens
