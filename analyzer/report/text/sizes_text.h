#pragma once

#include "analyzer/model/code_sizes.h"
#include "analyzer/query/short_names.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// With `expand`, a row for each instantiation of a template.
[[nodiscard]] std::string sizesText(const CodeSizes& sizes, const ShortNameIndex& names, bool expand,
                                    std::size_t limit, Terminal terminal);

} // namespace culens
