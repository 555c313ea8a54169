#pragma once

#include "analyzer/model/prediction.h"

namespace culens::predict {

/// Lines of plain text, for a font of fixed width, that show which banks or sectors the lanes of the access's
/// typical request fall into. Empty if the access has no `lanes`.
[[nodiscard]] std::vector<std::string> lanePicture(const Access& access);

} // namespace culens::predict
