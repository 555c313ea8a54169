#include "analyzer/query/file_pattern.h"

#include "analyzer/support/text.h"

namespace culens {

bool matchesPath(std::string_view pattern, std::string_view path) {
  consumePrefix(pattern, "./");
  return matchesWildcard(pattern, path) ||
         matchesWildcard(std::string(pattern).append(pattern.ends_with('/') ? "*" : "/*"), path);
}

bool isKernelOfPath(std::string_view pattern, const KernelResult& result) {
  const OptionalText& definition = result.kernel->file;
  return (result.unit != nullptr && matchesPath(pattern, result.unit->name.file)) ||
         (definition && matchesPath(pattern, *definition));
}

} // namespace culens
