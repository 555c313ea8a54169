#pragma once

#include "analyzer/model/run.h"
#include "analyzer/support/files.h"

namespace culens {

/// Fills in the commit, the branch and whether tracked files differ from the commit. Outside git, none of them.
void describeCheckout(const fs::path& folder, RunInfo& info);

/// The full id of the commit that `revision` names in that checkout.
[[nodiscard]] OptionalText commitOf(const fs::path& folder, const std::string& revision);

} // namespace culens
