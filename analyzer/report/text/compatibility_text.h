#pragma once

#include "analyzer/model/compatibility.h"
#include "analyzer/report/text/page.h"

namespace culens {

struct CompatibilityTextOptions {
  bool expand = false; ///< A row for each instantiation, even where they all fare alike.
  std::size_t limit = 30;
};

[[nodiscard]] std::string compatibilityText(const Compatibility& matrix, const CompatibilityTextOptions& options,
                                            Terminal terminal);

} // namespace culens
