#include "analyzer/formats/link_symbols.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <llvm/Object/ELF.h>

namespace culens {

LinkSymbols readLinkSymbols(std::string_view cubin) {
  const auto value = []<class T>(llvm::Expected<T> result) {
    if (!result)
      throw Error("not a readable cubin: {}", llvm::toString(result.takeError()));
    return std::move(*result);
  };
  const auto elf = value(llvm::object::ELF64LEFile::create(cubin));
  LinkSymbols symbols;
  for (const auto& section : value(elf.sections())) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    const llvm::StringRef names = value(elf.getStringTableForSymtab(section));
    for (const auto& symbol : value(elf.symbols(&section))) {
      if (symbol.getBinding() == llvm::ELF::STB_LOCAL)
        continue;
      const std::string name = value(symbol.getName(names)).str();
      (symbol.isDefined() ? symbols.defined : symbols.needed).insert(name);
      if (symbol.isDefined() && symbol.getBinding() == llvm::ELF::STB_WEAK)
        symbols.weak.insert(name);
    }
  }
  return symbols;
}

std::vector<std::string> registeredKernels(std::string_view stub) {
  std::vector<std::string> kernels;
  // __cudaRegisterEntry(handle, ((void ( *)(float *, int))name), SYMBOL, (-1));
  for (const std::string_view statement : split(stub, ';')) {
    const std::vector<std::string_view> parts = split(statement, ',');
    if (contains(statement, "__cudaRegisterEntry(") && parts.size() >= 4)
      kernels.emplace_back(trim(parts[parts.size() - 2]));
  }
  return kernels;
}

} // namespace culens
