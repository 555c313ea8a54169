#pragma once

#include "analyzer/launches/function_graph.h"

namespace culens {

/// Adds the unit's launches and opt-ins to `index`. `problems` are the places of Clang's errors.
void traceLaunches(clang::ASTContext& context, FunctionGraph& graph, Places& places,
                   const std::vector<clang::SourceLocation>& problems, SourceIndex& index);

} // namespace culens
