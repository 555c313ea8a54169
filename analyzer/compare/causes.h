#pragma once

#include "analyzer/compare/comparison.h"

namespace culens {

/// What differs in the sources, flags and compilers of two units.
[[nodiscard]] Cause causeOf(const Unit& base, const Unit& head);

/// Adds a unit's causes to those of its run.
void addCause(Cause& all, const Cause& cause);

} // namespace culens
