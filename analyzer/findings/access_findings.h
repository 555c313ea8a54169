#pragma once

// For the rules that report a predicted access.

#include "analyzer/findings/rules.h"
#include "analyzer/model/prediction.h"

namespace culens {

/// Reports each costly access of that space that is in the user's code. `fault` follows the kernel's name.
void reportCostlyAccesses(RuleContext& context, MemorySpace space, std::string_view fault);

/// Reports each access that has a value in `offset`, unless its launch may never happen. `describe` gives what
/// follows the kernel's name.
void reportFaultyAccesses(RuleContext& context, Figure Access::* offset,
                          const std::function<std::string(const KernelResult&, const Access&)>& describe,
                          const std::string& remedy);

} // namespace culens
