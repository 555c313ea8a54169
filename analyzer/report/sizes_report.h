#pragma once

#include "analyzer/model/code_sizes.h"
#include "analyzer/model/run.h"
#include "analyzer/report/page.h"

namespace culens {

[[nodiscard]] std::string sizesJson(const RunInfo& run, const CodeSizes& sizes);

/// With `expand`, a row for each instantiation of a template.
[[nodiscard]] std::string sizesText(const CodeSizes& sizes, bool expand, std::size_t limit, Terminal terminal);

} // namespace culens
