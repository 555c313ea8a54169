#include "analyzer/formats/cubin.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <llvm/Object/ELF.h>

namespace culens {
namespace {

using Elf = llvm::object::ELF64LEFile;

template <class T>
T valueOf(llvm::Expected<T> result) {
  if (!result)
    throw Error("not a readable cubin: {}", llvm::toString(result.takeError()));
  return std::move(*result);
}

void readFunctions(const Elf& elf, const Elf::Elf_Shdr& table, Cubin& cubin) {
  const llvm::StringRef names = valueOf(elf.getStringTableForSymtab(table));
  std::int64_t index = 0;
  for (const Elf::Elf_Sym& symbol : valueOf(elf.symbols(&table))) {
    if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.isDefined())
      cubin.functions[valueOf(symbol.getName(names)).str()] = {index, static_cast<std::int64_t>(symbol.st_size)};
    ++index;
  }
}

} // namespace

Cubin parseCubin(std::string_view bytes) {
  const Elf elf = valueOf(Elf::create(bytes));
  const Elf::Elf_Ehdr& header = elf.getHeader();
  if (!header.checkMagic() || header.getFileClass() != llvm::ELF::ELFCLASS64 ||
      header.e_machine != llvm::ELF::EM_CUDA)
    throw Error("not a cubin: it is no 64-bit CUDA ELF file");

  Cubin cubin{.bytes_without_debug = static_cast<std::int64_t>(bytes.size())};
  const Elf::Elf_Shdr_Range sections = valueOf(elf.sections());
  for (const Elf::Elf_Shdr& section : sections)
    if (section.sh_type == llvm::ELF::SHT_SYMTAB)
      readFunctions(elf, section, cubin);
  for (const Elf::Elf_Shdr& section : sections) {
    std::string_view name = valueOf(elf.getSectionName(section));
    const auto size = static_cast<std::int64_t>(std::min<std::uint64_t>(section.sh_size, bytes.size()));
    if (consumePrefix(name, ".nv.constant") && consumeInteger(name) && consumePrefix(name, ".")) {
      if (const auto owner = cubin.functions.find(name); owner != cubin.functions.end())
        owner->second.constant_bytes = owner->second.constant_bytes.value_or(0) + size;
    } else if (name.starts_with('.') && contains(name, "debug_") && !name.ends_with(".debug_frame")) {
      // .debug_frame is there without -lineinfo too.
      cubin.bytes_without_debug -= size;
    }
  }
  return cubin;
}

} // namespace culens
