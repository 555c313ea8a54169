#include "analyzer/findings/rules.h"

#include "analyzer/query/kernel_pattern.h"

namespace culens {

Site siteOf(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  if (kernel.use_file)
    return {*kernel.use_file, kernel.use_line};
  if (kernel.file && !kernel.library)
    return {*kernel.file, kernel.line};
  return {result.unit->name.file, std::nullopt};
}

std::string shortNameOf(const Kernel& kernel) {
  constexpr std::size_t longest = 80;
  const std::string_view name = withoutParameters(kernel.name);
  return name.size() <= longest || name == kernel.family ? std::string(name) : kernel.family + "<...>";
}

} // namespace culens
