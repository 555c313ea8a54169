#include "analyzer/formats/cubin_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

namespace culens {

std::map<std::string_view, std::string_view> codeSectionsOf(std::string_view cubin) {
  std::map<std::string_view, std::string_view> code;
  const auto elf = llvm::expectedToOptional(llvm::object::ELF64LEFile::create(cubin));
  const auto sections = elf ? llvm::expectedToOptional(elf->sections()) : std::nullopt;
  if (!sections)
    return code;
  for (const auto& section : *sections)
    if (auto name = llvm::expectedToOptional(elf->getSectionName(section)); name && name->consume_front(".text."))
      if (const auto bytes = llvm::expectedToOptional(elf->getSectionContents(section)))
        code[*name] = llvm::toStringRef(*bytes);
  return code;
}

} // namespace culens
