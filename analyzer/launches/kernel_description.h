#pragma once

#include "analyzer/launches/function_graph.h"

namespace culens {

/// The graph's kernels in their order: where each is defined and used, its parameters, and what the source calls
/// it.
[[nodiscard]] std::vector<SourceKernel> describeKernels(clang::ASTContext& context, const FunctionGraph& graph,
                                                        const Places& places);

} // namespace culens
