#include "analyzer/formats/names.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>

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

/// The demangler recurses for each level of a type, and a longer symbol could overflow its stack.
constexpr std::size_t max_symbol_bytes = 16 << 10;

/// Back references let a name double with every few characters of its symbol.
bool hasReadableLength(const llvm::ItaniumPartialDemangler& demangler) {
  using llvm::itanium_demangle::Node;
  struct Trial : llvm::itanium_demangle::OutputBuffer {
    int parts_left = 100'000;
    void printLeft(const Node& node) override {
      if (--parts_left > 0)
        OutputBuffer::printLeft(node);
    }
    void printRight(const Node& node) override {
      if (--parts_left > 0)
        OutputBuffer::printRight(node);
    }
  } trial;
  std::free(demangler.finishDemangle(static_cast<llvm::itanium_demangle::OutputBuffer*>(&trial)));
  return trial.parts_left > 0;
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
  if (!symbol.starts_with("_Z") || symbol.size() > max_symbol_bytes || demangler.partialDemangle(symbol.c_str()) ||
      !demangler.isFunction() || !hasReadableLength(demangler))
    return {symbol, symbol};
  const std::string scope = owned(demangler.getFunctionDeclContextName(nullptr, nullptr));
  const std::string base = owned(demangler.getFunctionBaseName(nullptr, nullptr));
  return {withoutUnstableScopes(owned(demangler.getFunctionName(nullptr, nullptr)) +
                                owned(demangler.getFunctionParameters(nullptr, nullptr))),
          withoutUnstableScopes(scope.empty() ? base : scope + "::" + base)};
}

} // namespace culens
