#pragma once

// What a kernel's code shows that its figures do not. `kernel` and `target` are the caller's to fill in.

#include "analyzer/formats/listing.h"

namespace culens {

/// Arrays in local memory, double-precision arithmetic on floats, recursion, and a kernel that does nothing.
[[nodiscard]] std::vector<Evidence> findPtxPatterns(const PtxModule& module, const PtxFunction& kernel,
                                                    const IsUserFile& is_user_file);

/// `trap_only` or `empty` for a kernel that does nothing.
[[nodiscard]] std::optional<EvidenceKind> findStub(const PtxFunction& kernel);

/// The lines that spill most, those in loops first. `sass::markSpills` must have seen the instructions.
[[nodiscard]] std::vector<Evidence> findSpillLines(const std::vector<Instruction>& sass,
                                                   const IsUserFile& is_user_file);

/// The kind of advice that a message of ptxas is, if it is one that culens explains.
[[nodiscard]] std::optional<EvidenceKind> advisoryKind(std::string_view message);

} // namespace culens
