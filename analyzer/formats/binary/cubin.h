#pragma once

#include "analyzer/model/arch.h"
#include "analyzer/model/facts.h"

#include <map>
#include <string_view>

namespace culens {

/// A cubin does not say how many bytes a function spills.
struct CubinFunction {
  std::int64_t symbol_index = 0; ///< What `nvdisasm -fun` takes.
  std::int64_t code_bytes = 0;
  Figure constant_bytes; ///< The function's own banks: its parameters and literals.
  bool is_kernel = false;
  Figure registers;
  Figure frame_bytes; ///< Its own stack frame.
  /// With all that it calls, as nvlink prints it. Absent before the link, and if unbounded.
  Figure total_stack_bytes;
  std::int64_t shared_bytes = 0; ///< Without the driver's reserve.
  std::int64_t barriers = 0;
  Figure max_threads;
  Figure required_threads;
  KeyedFigures figures;
  std::optional<EvidenceKind> stub; ///< `trap_only` or `empty`. Only seen from sm_70 on.
};

struct Cubin {
  Arch arch; ///< Never with an `f`: only the fatbin around a cubin records that.
  Arch virtual_arch;
  OptionalText toolkit_version; ///< As in `13.0`.
  bool relocatable = false;     ///< The device link is still to come.
  bool device_debug = false;
  /// By symbol. A kernel's own copy of a callee is `$KERNEL$CALLEE`, and is part of the kernel's size.
  std::map<std::string, CubinFunction, std::less<>> functions;
  std::int64_t bytes_without_debug = 0;
  std::int64_t global_bytes = 0;   ///< `__device__` variables.
  std::int64_t constant_bytes = 0; ///< `__constant__` variables.
};

/// Throws if the bytes are not a CUDA ELF file.
[[nodiscard]] Cubin parseCubin(std::string_view bytes);

/// Sets the figures that the cubin states, and leaves the others as they are.
void copyFigures(const CubinFunction& function, Kernel& kernel);

} // namespace culens
