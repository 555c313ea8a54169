#pragma once

// The formats that CI services read.

#include "analyzer/compare/verdict.h"

#include <functional>

namespace culens {

/// Turns a file's name in a run into its path from the root of the repository, which is what the services expect.
using RepositoryPath = std::function<std::string(const std::string&)>;

/// SARIF 2.1.0: the breaches, and all findings of the head, each marked as new or unchanged. What was not run is
/// among the invocation's notifications.
[[nodiscard]] std::string verdictSarif(const Comparison& comparison, const Verdict& verdict,
                                       const RepositoryPath& path_of);

/// A test for each breach, skipped if it is waived; a skipped one for each check that was not run; and a passing
/// one for each check that found nothing.
[[nodiscard]] std::string verdictJunit(const Comparison& comparison, const Verdict& verdict,
                                       const RepositoryPath& path_of);

} // namespace culens
