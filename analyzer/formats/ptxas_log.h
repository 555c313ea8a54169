#pragma once

#include "analyzer/model/facts.h"

#include <string_view>

namespace culens {

struct PtxasFrame {
  Figure stack_bytes;
  Figure spill_stores;
  Figure spill_loads;
};

struct PtxasKernel {
  std::string mangled;
  std::string arch;
  PtxasFrame frame;
  Figure registers;
  Figure barriers; ///< Older versions of ptxas do not print it.
  Figure shared_bytes;
  Figure constant_bytes;
  Figure cumulative_stack_bytes;
  std::optional<double> compile_ms;
};

struct PtxasFunction {
  std::string mangled;
  std::string after_kernel; ///< In a whole-program compile, the kernel that this copy belongs to.
  PtxasFrame frame;
};

/// What one run of `ptxas -v` printed. It prints all of this when it fails, too: ask its exit code first.
struct PtxasLog {
  std::vector<PtxasKernel> kernels;
  std::vector<PtxasFunction> functions;
  Figure global_bytes;
  Figure constant_bytes;
};

[[nodiscard]] PtxasLog parsePtxasLog(std::string_view text);

/// Cuts the output of a whole nvcc run into that of each ptxas run, in order.
[[nodiscard]] std::vector<std::string_view> splitPtxasLogs(std::string_view text);

/// Whether an `info` line's message is one of the figures, as opposed to advice.
[[nodiscard]] bool isPtxasStatistic(std::string_view message);

} // namespace culens
