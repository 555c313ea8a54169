#pragma once

#include "analyzer/compile/workspace.h"

namespace culens {

/// Runs one step of the plan, or restores its outputs from the cache. It stays skipped if one before it failed.
void runStep(Workspace& workspace, int index);

/// Where a cicc or Clang step leaves its time trace, if one was asked for.
[[nodiscard]] fs::path timeTraceFile(const Workspace& workspace, int index);

/// For a plan that was not understood: runs nvcc itself, and adds to the plan the steps that nvcc says it ran.
void runWhole(Workspace& workspace);

inline constexpr const char* times_file_name = "times.csv";
/// The same for an nvcc that has run, with its files and the table of `--time` kept in the workspace's folder.
void adoptWhole(Workspace& workspace, const ProcessResult& process, double start_ms);

} // namespace culens
