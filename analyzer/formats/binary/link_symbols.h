#pragma once

// What decides which units a device link needs.

#include <set>
#include <string>
#include <vector>

namespace culens {

struct LinkSymbols {
  std::set<std::string> needed;
  std::set<std::string> defined;
  std::set<std::string> weak; ///< Those of `defined` that other units may define too.
};

/// Of a relocatable cubin. Throws if the bytes are none.
[[nodiscard]] LinkSymbols readLinkSymbols(std::string_view cubin);

/// The kernels' symbols in the stub that cicc writes for the host: the only list of them where no PTX is made.
[[nodiscard]] std::vector<std::string> registeredKernels(std::string_view stub);

} // namespace culens
