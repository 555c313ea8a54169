#pragma once

#include "analyzer/model/facts.h"

#include <map>
#include <string_view>

namespace culens {

struct CubinFunction {
  std::int64_t symbol_index = 0; ///< What `nvdisasm -fun` takes.
  std::int64_t code_bytes = 0;
  Figure constant_bytes; ///< The function's own banks: its parameters and literals.
};

struct Cubin {
  /// By symbol. A kernel's own copy of a callee is `$KERNEL$CALLEE`, and is part of the kernel's size.
  std::map<std::string, CubinFunction, std::less<>> functions;
  std::int64_t bytes_without_debug = 0;
};

/// Throws if the bytes are not a CUDA ELF file.
[[nodiscard]] Cubin parseCubin(std::string_view bytes);

} // namespace culens
