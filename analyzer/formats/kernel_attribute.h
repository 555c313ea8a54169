#pragma once

#include "analyzer/model/facts.h"

#include <functional>
#include <string_view>

namespace culens {

/// Preprocessed text in which the kernels whose name stands at `line` of the file have `attribute`, such as
/// `launch_bounds(256, 2)`, in place of their own launch bounds and register cap. Absent if no kernel is there.
[[nodiscard]] OptionalText withKernelAttribute(std::string_view preprocessed,
                                               const std::function<bool(const std::string&)>& is_the_file,
                                               std::int64_t line, std::string_view attribute);

/// The PTX module with a `.maxnreg` directive on the kernel, in place of any that it has. No line moves.
[[nodiscard]] std::string withRegisterCap(std::string_view ptx, std::string_view symbol, std::int64_t registers);

} // namespace culens
