#pragma once

// The `__shared__` arrays of the user's source whose rows can be made longer.

#include "analyzer/model/tuning.h"
#include "analyzer/trials/source_text.h"

namespace culens {

/// A declaration with two dimensions or more.
struct SharedArray {
  const SourceText* source = nullptr;
  TokenIndex name = 0;
  std::vector<TokenRange> dimensions;
  std::int64_t element_bytes = 4; ///< A guess from its type's name. It only decides what is tried first.

  /// With so many more elements in each row. The costs are left for the caller to fill in.
  [[nodiscard]] Padding paddedBy(std::int64_t elements) const;
};

/// Those that an access may be to: the ones that its line names, or else the ones that the kernel declares.
[[nodiscard]] std::vector<SharedArray> arraysBehind(const SourceFiles& files, const Kernel& kernel,
                                                    const Access& access);

} // namespace culens
