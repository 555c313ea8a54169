#include "analyzer/occupancy/architectures.h"

#include "analyzer/model/arch.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>

namespace culens {
namespace {

// As NVIDIA's CCCL states them in cuda/__device/arch_traits.h. It lacks two: sm_72 has the SM of sm_70, and sm_101
// is what CUDA 12 calls sm_110.
constexpr std::array<ArchLimits, 18> architectures{{
    {60, 2048, 32, 65536, 65536, 65536, 49152, 0},
    {61, 2048, 32, 65536, 65536, 98304, 49152, 0},
    {62, 2048, 32, 65536, 32768, 65536, 49152, 0},
    {70, 2048, 32, 65536, 65536, 98304, 98304, 0},
    {72, 2048, 32, 65536, 65536, 98304, 98304, 0},
    {75, 1024, 16, 65536, 65536, 65536, 65536, 0},
    {80, 2048, 32, 65536, 65536, 167936, 166912, 1024},
    {86, 1536, 16, 65536, 65536, 102400, 101376, 1024},
    {87, 1536, 16, 65536, 65536, 167936, 166912, 1024},
    {88, 1536, 16, 65536, 65536, 102400, 101376, 1024},
    {89, 1536, 24, 65536, 65536, 102400, 101376, 1024},
    {90, 2048, 32, 65536, 65536, 233472, 232448, 1024},
    {100, 2048, 32, 65536, 65536, 233472, 232448, 1024},
    {101, 1536, 24, 65536, 65536, 233472, 232448, 1024},
    {103, 2048, 32, 65536, 65536, 233472, 232448, 1024},
    {110, 1536, 24, 65536, 65536, 233472, 232448, 1024},
    {120, 1536, 24, 65536, 65536, 102400, 101376, 1024},
    {121, 1536, 24, 65536, 65536, 102400, 101376, 1024},
}};

} // namespace

std::span<const ArchLimits> knownArchitectures() { return architectures; }

const ArchLimits* limitsOf(std::string_view arch) {
  // A stored kernel's target is written so, and is looked up several times for each.
  if (std::string_view digits = arch; consumePrefix(digits, "sm_"))
    if (const auto* plain =
            std::ranges::find(architectures, parseInteger(digits).value_or(0), &ArchLimits::number);
        plain != architectures.end())
      return plain;
  const auto parsed = parseArch(arch);
  if (!parsed || parsed->is_virtual)
    return nullptr;
  const auto* found = std::ranges::find(architectures, parsed->number, &ArchLimits::number);
  return found == architectures.end() ? nullptr : found;
}

std::vector<std::string> knownArchitectureNames() {
  std::vector<std::string> names;
  for (const ArchLimits& arch : knownArchitectures())
    names.push_back(Arch{arch.number}.name());
  return names;
}

} // namespace culens
