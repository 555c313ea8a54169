#pragma once

#include "analyzer/model/prediction.h"

namespace culens::predict {

/// Lines of plain text, for a font of fixed width, that show which banks or sectors the lanes of the access's
/// typical request fall into. Empty if the access has no `lanes`.
[[nodiscard]] std::vector<std::string> lanePicture(const Access& access);

/// How many neighbouring lanes are served together in the typical request: 32, 16 or 8.
[[nodiscard]] int groupLanes(const Access& access);

} // namespace culens::predict
