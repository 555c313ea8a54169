#pragma once

// Names for people. A long name becomes the user's alias or the kernel's own name, with only the template
// arguments that tell it from the others in the run: `flash_fwd<kHeadDim=128, Is_causal=true>`.

#include "analyzer/model/assessment.h"

#include <unordered_map>

namespace culens {

/// Sets each `short_name`. It has a text where the name without its parameters is hard to read, or is also another
/// kernel's. All of the kernels have to live for as long as any of these names is read.
void giveShortNames(std::vector<KernelResult>& kernels);

/// Finds the short names of kernels by their whole ones. It lives no longer than they do.
class ShortNameIndex {
public:
  explicit ShortNameIndex(const std::vector<KernelResult>& kernels);
  /// Any other name comes back without its parameters.
  [[nodiscard]] std::string of(std::string_view name) const;

private:
  std::unordered_map<std::string_view, const ShortName*> names_;
};

/// The alias or the kernel's own name that a short name starts with.
[[nodiscard]] std::string baseOfShortName(std::string_view name);

/// Whether the pattern is a name of that form which fits the kernel, in whatever run it was made.
[[nodiscard]] bool matchesShortName(std::string_view pattern, const Kernel& kernel);

} // namespace culens
