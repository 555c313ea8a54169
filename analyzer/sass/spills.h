#pragma once

#include "analyzer/sass/code.h"

namespace culens::sass {

/// SASS does not mark spills. They are the local loads and stores that the kernel's PTX does not ask for.
void markSpills(Code& code, const std::vector<culens::Instruction>& ptx);

} // namespace culens::sass
