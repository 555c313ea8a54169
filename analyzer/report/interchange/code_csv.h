#pragma once

// What is inside kernels, as RFC 4180 has it. An absent figure is an empty field.

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"

namespace culens {

/// A row for each predicted access.
[[nodiscard]] std::string accessesCsv(const std::vector<KernelResult>& kernels);
/// A row for each opcode of each loop. `listings` has one for each kernel.
[[nodiscard]] std::string loopsCsv(const std::vector<KernelResult>& kernels, const std::vector<Listing>& listings);

} // namespace culens
