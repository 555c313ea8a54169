#pragma once

// A fuzzer's one source file includes this, and defines `fuzz`.

#include "analyzer/support/error.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace culens {

/// May refuse its input with an Error. Any other exception is a fault.
void fuzz(std::string_view input);

inline void require(bool holds, const char* what) {
  if (holds)
    return;
  std::fprintf(stderr, "it does not hold that %s\n", what);
  std::abort();
}

[[nodiscard]] inline bool liesWithin(std::string_view part, std::string_view whole) {
  return part.empty() ||
         (std::less_equal()(whole.begin(), part.begin()) && std::less_equal()(part.end(), whole.end()));
}

} // namespace culens

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    culens::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const culens::Error& refusal) {
    culens::require(*refusal.what() != '\0', "a refusal says why");
  }
  return 0;
}
