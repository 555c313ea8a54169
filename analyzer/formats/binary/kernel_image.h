#pragma once

// What a cubin holds for running a function, beside the figures in cubin.h.

#include "analyzer/model/prediction.h"

#include <map>
#include <string_view>

namespace culens {

struct ParameterSlot {
  std::int64_t offset = 0; ///< From the start of the first parameter.
  std::int64_t bytes = 0;
};

/// A function that has a code section of its own. The views point into the cubin.
struct KernelImage {
  std::int64_t symbol_index = 0;
  std::string_view code;
  std::vector<std::string_view>
      callees;                     ///< Those with sections of their own that it calls or takes the address of.
  std::int64_t parameter_base = 0; ///< Where the parameters start in constant bank 0.
  std::vector<ParameterSlot> parameters;
  /// Its literals and jump tables. Banks that the host or the loader may change are left out.
  std::map<int, std::string_view> constant_banks;
};
using KernelImages = std::map<std::string_view, KernelImage>;

/// By symbol. Throws if the bytes are no whole ELF file.
[[nodiscard]] KernelImages readKernelImages(std::string_view cubin);

/// The kernel's own section, then those of all that it calls, directly or not. Empty if it has no code here.
[[nodiscard]] std::vector<std::string_view> sectionsReachedFrom(const KernelImages& images,
                                                                std::string_view kernel);

/// For a kernel whose source is not known: `arg0`, `arg1` and so on, with the kinds that its readable name gives.
[[nodiscard]] std::vector<KernelArgument> numberedArguments(const KernelImage& image, std::string_view name);

} // namespace culens
