#pragma once

// A stored kernel's code. All of it comes from the store, so it is what was compiled, whatever the files hold now.

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"
#include "analyzer/store/store.h"

namespace culens {

/// PTX, SASS and source lines. Without nvdisasm there is no SASS, and the listing says so. What was inlined from
/// a library counts for the user's line that brings it in, or with `unfold` for its own.
[[nodiscard]] Listing listKernel(Store& store, const Run& run, const KernelResult& result, bool unfold = false);

/// The text of one of the user's files as the unit compiled it; absent for any other file.
[[nodiscard]] OptionalText sourceText(Store& store, const Unit& unit, const std::string& file);

enum class Artifact : std::uint8_t { ptx, sass, cubin, fatbin, ir };
constexpr auto namesOf(Artifact /*tag*/) { return std::array{"ptx", "sass", "cubin", "fatbin", "ir"}; }

/// A target's artifact. Given a kernel, PTX and SASS leave the other kernels out. Throws if there is none.
[[nodiscard]] std::string loadArtifact(Store& store, Artifact kind, const Unit& unit, const Target& target,
                                       const Kernel* kernel);

/// The LLVM IR that Clang's PTX was made from, as text. It runs the recorded optimizer step on the stored bitcode.
[[nodiscard]] std::string optimizedIr(Store& store, const Unit& unit, const Target& target);

} // namespace culens
