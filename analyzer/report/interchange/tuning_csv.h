#pragma once

#include "analyzer/model/tuning.h"

namespace culens {

/// One row for each trial, with a column for each swept name. The tunings have to be of one request.
[[nodiscard]] std::string tuningsCsv(const std::vector<Tuning>& tunings);

} // namespace culens
