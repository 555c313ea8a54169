#pragma once

#include "analyzer/model/compatibility.h"
#include "analyzer/query/short_names.h"
#include "analyzer/report/text/page.h"

namespace culens {

struct CompatibilityTextOptions {
  bool expand = false; ///< A row for each instantiation, even where they all fare alike.
  std::size_t limit = 30;
};

[[nodiscard]] std::string compatibilityText(const Compatibility& matrix, const ShortNameIndex& names,
                                            const CompatibilityTextOptions& options, Terminal terminal);

} // namespace culens
