#pragma once

// GPUs by their familiar names, and NVIDIA's rules for which code each can load.

#include "analyzer/model/arch.h"
#include "analyzer/model/facts.h"

#include <span>
#include <vector>

namespace culens {

struct Gpu {
  std::string name;
  int number = 0;                       ///< Its compute capability: 90 for 9.0.
  std::optional<std::int64_t> most_sms; ///< Of its largest variant, where culens knows that.

  bool operator==(const Gpu& other) const { return name == other.name && number == other.number; }
};

/// By a name such as `RTX 4090` or `NVIDIA A100-SXM4-40GB`, in any letter case, or by an architecture such as
/// `sm_89` or `8.9`. Throws, with the remedy, at any other.
[[nodiscard]] Gpu gpuNamed(std::string_view name);

/// One well-known GPU for each of the common architectures, oldest first.
[[nodiscard]] std::vector<Gpu> familiarGpus();

/// Whether the GPU can load machine code, or compile PTX, that was made for this target.
[[nodiscard]] bool canLoad(const Gpu& gpu, const Arch& image);

/// What the driver takes from a fatbin: the newest machine code that fits, and only without any the newest PTX.
[[nodiscard]] const Arch* imageFor(const Gpu& gpu, std::span<const Arch> images);

/// Absent if nvcc of that version, such as `13.0.88`, has a target for the architecture, or if that is not known.
[[nodiscard]] OptionalText whyCannotCompile(std::string_view toolkit_version, int number);

} // namespace culens
