#pragma once

// What the CUDA runtime's calls and structs mean.

#include "analyzer/launches/flow/interpreter.h"
#include "analyzer/launches/launch_cases.h"

namespace culens {

struct WrittenLaunch {
  LaunchTerms terms;
  std::vector<Value> arguments;
};

/// `configuration` is what stands in the `<<<>>>`.
[[nodiscard]] WrittenLaunch readBracketLaunch(Interpreter& interpreter, const clang::CUDAKernelCallExpr& call,
                                              Value kernel, llvm::ArrayRef<Value> configuration,
                                              llvm::ArrayRef<Value> arguments);
/// Absent if the call launches nothing.
[[nodiscard]] std::optional<WrittenLaunch> readLaunchCall(Interpreter& interpreter, const clang::CallExpr& call,
                                                          llvm::ArrayRef<Value> arguments);

/// Stores what a call gives on every GPU: an allocation that is aligned, and the sizes of a warp and of the
/// largest block. False for other calls.
bool storeResultOf(Interpreter& interpreter, const clang::CallExpr& call, llvm::ArrayRef<Value> arguments);

} // namespace culens
