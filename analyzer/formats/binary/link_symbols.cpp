#include "analyzer/formats/binary/link_symbols.h"

#include "analyzer/formats/binary/elf_file.h"
#include "analyzer/support/text.h"

namespace culens {

LinkSymbols readLinkSymbols(std::string_view cubin) {
  ElfFile file(cubin);
  LinkSymbols symbols;
  for (const auto& section : file.sections()) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    const llvm::StringRef names = valueOf(file.elf().getStringTableForSymtab(section));
    for (const auto& symbol : valueOf(file.elf().symbols(&section))) {
      if (symbol.getBinding() == llvm::ELF::STB_LOCAL)
        continue;
      const std::string name(file.nameOf(symbol, names));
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
