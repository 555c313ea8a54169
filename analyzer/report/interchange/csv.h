#pragma once

#include "analyzer/model/assessment.h"

namespace culens {

/// The text as one field, which no spreadsheet takes for a formula.
[[nodiscard]] std::string csvField(std::string text);

/// A row for each kernel and architecture, as RFC 4180 has it. An absent figure is an empty field.
[[nodiscard]] std::string kernelsCsv(const std::vector<KernelResult>& kernels);

} // namespace culens
