#pragma once

#include "analyzer/model/run.h"

#include <string_view>

namespace culens {

/// The costliest headers and templates in cicc's or Clang's time trace. A template's instantiations are added up.
[[nodiscard]] std::vector<FrontEndCost> parseTimeTrace(std::string_view json);

} // namespace culens
