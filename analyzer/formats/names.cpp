#include "analyzer/formats/names.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace culens {
namespace {

/// Under -rdc a static symbol becomes `__nv_static_<length>_<module id of that length>_<symbol>`.
std::string_view withoutStaticPrefix(std::string_view symbol) {
  std::string_view rest = symbol;
  if (!consumePrefix(rest, "__nv_static_"))
    return symbol;
  const auto length = consumeInteger(rest);
  if (!length || *length < 0 || static_cast<std::size_t>(*length) + 2 >= rest.size())
    return symbol;
  return rest.substr(static_cast<std::size_t>(*length) + 2);
}

bool isUnstableScope(std::string_view scope) {
  if (scope.starts_with("_INTERNAL_"))
    return true;
  // The inline namespaces of CUB and Thrust: CUB_300001_SM_800_900, THRUST_200500_800_NS, _V_300200_SM_900.
  if (consumePrefix(scope, "CUB_") || consumePrefix(scope, "THRUST_") || consumePrefix(scope, "_V_"))
    return scope.size() >= 6 && std::ranges::all_of(scope.substr(0, 6), llvm::isDigit);
  // That of libcu++: cuda::std::__4.
  return consumePrefix(scope, "__") && scope.size() == 1 && llvm::isDigit(scope[0]);
}

std::string withoutUnstableScopes(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    const auto* end = std::ranges::find_if(name, [](char c) { return !llvm::isAlnum(c) && c != '_'; });
    const std::string_view word(name.begin(), end == name.begin() ? end + 1 : end);
    name.remove_prefix(word.size());
    if (!isUnstableScope(word) || !consumePrefix(name, "::"))
      result += word;
  }
  return result;
}

std::string owned(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text != nullptr ? text : "";
}

} // namespace

ReadableName readableName(std::string_view mangled) {
  std::string symbol(withoutStaticPrefix(mangled));
  // ptxas numbers the copies that it makes of a function: `name$1`.
  if (const auto dollar = symbol.rfind('$');
      dollar != std::string::npos && parseInteger(symbol.substr(dollar + 1)))
    symbol.resize(dollar);

  // LLVM's demangler, since the C++ runtime's gives up on the long names of template libraries.
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return {symbol, symbol};
  const std::string scope = owned(demangler.getFunctionDeclContextName(nullptr, nullptr));
  const std::string base = owned(demangler.getFunctionBaseName(nullptr, nullptr));
  return {withoutUnstableScopes(owned(demangler.getFunctionName(nullptr, nullptr)) +
                                owned(demangler.getFunctionParameters(nullptr, nullptr))),
          withoutUnstableScopes(scope.empty() ? base : scope + "::" + base)};
}

} // namespace culens
