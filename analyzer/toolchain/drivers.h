#pragma once

// The compilers beside nvcc. Each turns the user's command into an invocation, and that into a plan like nvcc's.

#include "analyzer/toolchain/invocation.h"
#include "analyzer/toolchain/nvcc_plan.h"

namespace culens {

/// By the names alone: `nvrtc` or its library, anything with `clang` in it, and nvcc for the rest.
[[nodiscard]] Driver driverOf(const fs::path& compiler, const fs::path& file = {});
[[nodiscard]] bool isPtxFile(const fs::path& file);

/// What an nvcc command means for device code, in Clang's or NVRTC's words.
[[nodiscard]] std::vector<std::string> translateNvccFlags(const CompileCommand& command, Driver to);

[[nodiscard]] Invocation makeClangInvocation(const CompileCommand& command, const InvocationChanges& changes);
/// Reads what `clang -### -save-temps=obj -o JOB_FOLDER/...` prints. Throws if it is no CUDA compile.
[[nodiscard]] Plan parseClangPlan(std::string_view dry_run, const fs::path& job_folder, bool device_only);

/// The front end's step with a time trace. It reads the source itself, as preprocessed text has no headers to
/// time.
[[nodiscard]] std::vector<std::string> tracedClangStep(const Plan& plan, const PlannedStep& front_end,
                                                       const fs::path& trace);

/// culens's own flag among NVRTC's, followed by a template kernel to instantiate.
inline constexpr std::string_view name_expression_flag = "--instantiate=";
[[nodiscard]] Invocation makeNvrtcInvocation(const CompileCommand& command, const InvocationChanges& changes);
[[nodiscard]] Plan planNvrtc(const Invocation& invocation, const fs::path& job_folder);

[[nodiscard]] Invocation makePtxInvocation(const CompileCommand& command, const InvocationChanges& changes);
[[nodiscard]] Plan planPtx(const Invocation& invocation, const fs::path& job_folder);

} // namespace culens
