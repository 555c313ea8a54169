#pragma once

#include <string>
#include <string_view>

namespace culens {

struct ReadableName {
  std::string full;   ///< `gemm<float, 128>(float const*, float*)`
  std::string family; ///< `gemm`
};

/// Demangles a device symbol and drops what changes with the checkout path, the target list or the toolkit, so
/// that the result can serve as an identity.
[[nodiscard]] ReadableName readableName(std::string_view mangled);

} // namespace culens
