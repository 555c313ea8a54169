#pragma once

// What the readers of cubins and of host files share. LLVM's header is slow to compile: include this in source
// files only.

#include "analyzer/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

namespace culens {

template <class T>
[[nodiscard]] T valueOf(llvm::Expected<T> result) {
  if (!result)
    throw Error("it is cut short or damaged: {}", llvm::toString(result.takeError()));
  return std::move(*result);
}

/// A 64-bit little-endian ELF file, over bytes that outlive it.
class ElfFile {
public:
  using Elf = llvm::object::ELF64LEFile;
  using Section = Elf::Elf_Shdr;

  [[nodiscard]] static bool recognizes(std::string_view bytes) { return bytes.starts_with("\177ELF\2\1"); }

  explicit ElfFile(std::string_view bytes)
      : elf_(valueOf(Elf::create(bytes))), sections_(valueOf(elf_.sections())),
        section_names_(valueOf(elf_.getSectionStringTable(sections_))), allowance_(max_rereads * bytes.size()) {}

  [[nodiscard]] const Elf& elf() const { return elf_; }
  [[nodiscard]] const Elf::Elf_Ehdr& header() const { return elf_.getHeader(); }
  [[nodiscard]] Elf::Elf_Shdr_Range sections() const { return sections_; }

  [[nodiscard]] std::string_view nameOf(const Section& section) {
    return counted(valueOf(elf_.getSectionName(section, section_names_)));
  }

  [[nodiscard]] std::string_view nameOf(const Elf::Elf_Sym& symbol, llvm::StringRef names) {
    return counted(valueOf(symbol.getName(names)));
  }

  /// Empty for a section that takes no room in the file.
  [[nodiscard]] std::string_view contentsOf(const Section& section) {
    return section.sh_type == llvm::ELF::SHT_NOBITS
               ? ""
               : counted(llvm::toStringRef(valueOf(elf_.getSectionContents(section))));
  }

private:
  static constexpr std::size_t max_rereads = 4;

  /// Sections and names may overlap, so that a small file could keep a reader busy for hours.
  std::string_view counted(std::string_view bytes) {
    if (bytes.size() > allowance_)
      throw Error("it is damaged: its sections or names overlap");
    allowance_ -= bytes.size();
    return bytes;
  }

  Elf elf_;
  Elf::Elf_Shdr_Range sections_;
  llvm::StringRef section_names_;
  std::size_t allowance_;
};

} // namespace culens
