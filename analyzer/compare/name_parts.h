#pragma once

// The parts of a kernel's name that a rename may leave alone.

#include "analyzer/model/facts.h"

namespace culens {

/// Lambdas and unnamed types are numbered by position, so a new one takes over an old one's name.
[[nodiscard]] std::string withoutLambdaNumbers(std::string_view name);

/// `gemm` for `blas::gemm<float>(float*)`.
[[nodiscard]] std::string_view ownNameOf(const Kernel& kernel);
/// `<float>(float*)` for the same.
[[nodiscard]] std::string_view argumentsOf(const Kernel& kernel);
/// `blas::gemm` for the same, where only the whole name is known.
[[nodiscard]] std::string_view familyOfName(std::string_view name);

/// The sorted hashes of the name's words.
[[nodiscard]] std::vector<std::uint64_t> wordsOf(std::string_view name);

} // namespace culens
