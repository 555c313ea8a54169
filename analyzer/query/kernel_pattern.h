#pragma once

#include "analyzer/model/assessment.h"

namespace culens {

/// Whether the pattern, in which `*` is any text and blanks do not count, is the kernel's id, symbol or name:
/// whole, without its parameters or without its template arguments, with or without its namespaces.
[[nodiscard]] bool matchesKernel(std::string_view pattern, const Kernel& kernel);

/// What a person means by `query`: the kernels that match it, or else those whose id starts with it, or else those
/// whose name contains it in any letter case.
[[nodiscard]] std::vector<KernelResult> findKernels(const std::vector<KernelResult>& kernels,
                                                    std::string_view query);

/// `gemm<float, 128>` for `gemm<float, 128>(float const*, float*)`.
[[nodiscard]] std::string_view withoutParameters(std::string_view name);

} // namespace culens
