#pragma once

// Which GPUs a run's kernels run on. Derived from its facts.

#include "analyzer/model/assessment.h"

namespace culens {

/// `unknown`: the compile that would serve the GPU failed.
enum class Support : std::uint8_t { native, jit, stub, cannot_launch, no_image, unknown };

constexpr auto namesOf(Support /*tag*/) {
  return std::array{"native", "jit", "stub", "cannot-launch", "no-image", "unknown"};
}

/// One kernel on one GPU.
struct SupportCell {
  Support support{};
  OptionalText image;  ///< The target that the driver takes: `sm_80`, or `compute_80` for PTX.
  OptionalText reason; ///< Why it does not run, or may not.
  bool gap = false;    ///< It does not do its work there. A kernel that is empty on every target has none to do.
};

struct KernelSupport {
  std::string id;
  std::string name;
  std::string family;
  std::string unit;
  OptionalText variant;
  OptionalText file;
  Figure line;
  std::vector<SupportCell> cells; ///< One for each GPU, in order.
};

struct GpuSupport {
  std::string name;
  std::string arch;
  bool required = false; ///< By culens.toml or the command line.
  std::int64_t gaps = 0;
};

/// Targets with which every required GPU gets code of its own; with no GPU required, every GPU shown.
struct TargetAdvice {
  std::vector<std::string> add;     ///< The architectures that are missing.
  std::vector<std::string> gencode; ///< The whole list as nvcc's options: today's targets and those.
  std::string cuda_architectures;   ///< The same for CMAKE_CUDA_ARCHITECTURES.
};

struct Compatibility {
  std::vector<GpuSupport> gpus;        ///< Oldest first.
  std::vector<KernelSupport> kernels;  ///< Those with the most gaps first.
  std::optional<TargetAdvice> advice;  ///< Absent if no further target would close a gap.
  std::vector<std::string> unmeasured; ///< Units that failed or never finished, or whose code only a link makes.
};

} // namespace culens
