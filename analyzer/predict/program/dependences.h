#pragma once

// Follows values backwards through a program, from where they are used to where they come from.

#include "analyzer/predict/program/program.h"

namespace culens::predict {

/// Removes the steps on which no address and no branch depends, and notes what the others need.
void dropNeedlessSteps(Program& program);

/// The constants that are added to the upper half of a global address, as only a pointer's upper half is.
[[nodiscard]] std::set<Slot> pointerHalves(const Program& program);

/// The constants that are compared as the upper half of a 64-bit number.
[[nodiscard]] std::set<Slot> numberHalves(const Program& program);

} // namespace culens::predict
