#pragma once

// The formats that CI services read.

#include "analyzer/compare/verdict.h"

namespace culens {

/// SARIF 2.1.0: the breaches, and all findings of the head, each marked as new or unchanged.
[[nodiscard]] std::string verdictSarif(const Comparison& comparison, const Verdict& verdict);

/// A test for each breach, skipped if it is waived, and a passing one for each check that found nothing.
[[nodiscard]] std::string verdictJunit(const Verdict& verdict);

} // namespace culens
