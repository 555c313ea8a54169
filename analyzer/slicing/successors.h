#pragma once

#include "analyzer/slicing/kernel_ties.h"

namespace culens {

/// An instantiation that an edit has brought about.
struct Successor {
  ReadableName name;
  std::string predecessor; ///< The name of the earlier instantiation of its template that is most like it.
  bool replaces = false;   ///< That one is gone.
};

/// The instantiations that are only in `now`, of the templates that `before` has too.
[[nodiscard]] std::vector<Successor> findSuccessors(const std::vector<ReadableName>& before,
                                                    const std::vector<ReadableName>& now);

} // namespace culens
