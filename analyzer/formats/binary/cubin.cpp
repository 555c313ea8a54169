#include "analyzer/formats/binary/cubin.h"

#include "analyzer/formats/binary/elf_file.h"
#include "analyzer/formats/binary/nv_info.h"
#include "analyzer/support/text.h"

#include <llvm/Support/Endian.h>

// NVIDIA does not publish this format. The numbers are those that `cuobjdump -elf` gives a name.

namespace culens {
namespace {

using llvm::support::endian::read16le;

constexpr unsigned kernel_symbol_flag = 0x10;
constexpr std::int64_t reserved_shared_bytes = 1024;
constexpr std::uint64_t max_section_bytes = std::uint64_t{1} << 40;

constexpr std::uint8_t compat_accelerator_target = 0x09;

// From sm_70 on an instruction is 16 bytes, and starts with 12 bits of opcode and 4 of predicate.
constexpr std::size_t instruction_bytes = 16;
constexpr unsigned branch_opcode = 0x947;

/// Leaves out the padding that ends a code section: a branch to itself, then NOPs up to the alignment.
std::int64_t countInstructions(std::string_view code) {
  constexpr unsigned nop = 0x918;
  std::size_t count = code.size() / instruction_bytes;
  const auto ends_with = [&](unsigned opcode) {
    return count > 0 && (read16le(code.data() + ((count - 1) * instruction_bytes)) & 0xfffU) == opcode;
  };
  while (ends_with(nop))
    --count;
  return static_cast<std::int64_t>(count - (ends_with(branch_opcode) ? 1 : 0));
}

/// Whether every thread ends at once, or meets a trap.
std::optional<EvidenceKind> stubKind(std::string_view code) {
  constexpr unsigned always = 7;
  constexpr unsigned exit = 0x94d;
  constexpr unsigned trap = 0x95c;
  for (std::size_t index = 0; index < code.size() / instruction_bytes; ++index) {
    const unsigned head = read16le(code.data() + (index * instruction_bytes));
    const unsigned opcode = head & 0xfffU;
    if (head >> 12U != always || opcode == branch_opcode)
      break;
    if (opcode == trap)
      return EvidenceKind::trap_only;
    // Every kernel starts by setting its stack pointer.
    if (opcode == exit)
      return index <= 1 ? std::optional(EvidenceKind::empty) : std::nullopt;
  }
  return std::nullopt;
}

std::int64_t sizeOf(const ElfFile::Section& section) {
  if (section.sh_size > max_section_bytes)
    throw Error("it is damaged: a section has {} bytes", std::uint64_t{section.sh_size});
  return static_cast<std::int64_t>(section.sh_size);
}

class CubinReader {
public:
  explicit CubinReader(std::string_view bytes)
      : file_(bytes), cubin_{.bytes_without_debug = static_cast<std::int64_t>(bytes.size())} {}

  Cubin read() {
    readHeader();
    const auto sections = file_.sections();
    const auto* symbols = std::ranges::find_if(
        sections, [](const ElfFile::Section& section) { return section.sh_type == llvm::ELF::SHT_SYMTAB; });
    if (symbols != sections.end())
      readFunctions(*symbols);
    for (const ElfFile::Section& section : sections)
      readSection(section, file_.nameOf(section));
    if (cubin_.virtual_arch.number == 0 || cubin_.virtual_arch.number == cubin_.arch.number)
      cubin_.virtual_arch = cubin_.arch;
    cubin_.virtual_arch.is_virtual = true;
    return std::move(cubin_);
  }

private:
  void readHeader() {
    using namespace llvm::ELF;
    const auto& header = file_.header();
    if (header.e_machine != EM_CUDA)
      throw Error("it is no cubin, but an ELF file for another processor");
    // They come last in the file, and nothing else shows that its end is missing.
    std::ignore = valueOf(file_.elf().program_headers());
    const auto byte_at = [&](unsigned shift) { return static_cast<int>((header.e_flags >> shift) & 0xffU); };
    const bool first_layout = header.e_ident[EI_ABIVERSION] < ELFABIVERSION_CUDA_V2;
    cubin_.arch.number = byte_at(first_layout ? 0 : EF_CUDA_SM_OFFSET);
    cubin_.virtual_arch.number = first_layout ? byte_at(16) : 0;
    if ((header.e_flags & (first_layout ? EF_CUDA_ACCELERATORS_V1 : EF_CUDA_ACCELERATORS)) != 0)
      cubin_.arch.suffix = "a";
    cubin_.relocatable = header.e_type == ET_REL;
  }

  void readFunctions(const ElfFile::Section& table) {
    const llvm::StringRef names = valueOf(file_.elf().getStringTableForSymtab(table));
    for (const auto& symbol : valueOf(file_.elf().symbols(&table))) {
      CubinFunction* function = nullptr;
      if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.isDefined()) {
        function = &cubin_.functions[std::string(file_.nameOf(symbol, names))];
        *function = {.symbol_index = std::ssize(by_index_),
                     .code_bytes = static_cast<std::int64_t>(std::min<std::uint64_t>(symbol.st_size, UINT32_MAX)),
                     .is_kernel = (symbol.st_other & kernel_symbol_flag) != 0};
      }
      by_index_.push_back(function);
    }
  }

  void readSection(const ElfFile::Section& section, std::string_view name) {
    if (name == ".nv.info") {
      forEachAttribute(file_.contentsOf(section), [&](const Attribute& attribute) { readModuleInfo(attribute); });
    } else if (name == ".nv.compat") {
      forEachAttribute(file_.contentsOf(section), [&](const Attribute& attribute) {
        if (attribute.kind == compat_accelerator_target && attribute.number != 0)
          cubin_.arch.suffix = "a";
      });
    } else if (name == ".note.nv.cuinfo") {
      constexpr std::size_t virtual_sm_offset = 26; // Past the note's header, its owner and its version.
      if (const std::string_view note = file_.contentsOf(section); note.size() >= virtual_sm_offset + 2)
        cubin_.virtual_arch.number = read16le(note.data() + virtual_sm_offset);
    } else if (name == ".nv.global" || name == ".nv.global.init") {
      add(cubin_.global_bytes, section);
    } else if (name == ".nv.constant3") {
      add(cubin_.constant_bytes, section);
    } else if (!readFunctionSection(section, name) && name.starts_with('.') && contains(name, "debug_") &&
               !name.ends_with(".debug_frame")) {
      // .debug_frame is there without -lineinfo too.
      cubin_.bytes_without_debug = std::max<std::int64_t>(0, cubin_.bytes_without_debug - sizeOf(section));
      cubin_.device_debug = cubin_.device_debug || name == ".nv_debug_info_reg_sass";
    }
  }

  /// False if the section is none of a function's own.
  bool readFunctionSection(const ElfFile::Section& section, std::string_view name) {
    if (CubinFunction* coded = ownerOf(name, ".text.")) {
      readCode(section, *coded);
    } else if (CubinFunction* described = ownerOf(name, ".nv.info.")) {
      forEachAttribute(file_.contentsOf(section),
                       [&](const Attribute& attribute) { readFunctionInfo(attribute, *described); });
    } else if (CubinFunction* sharing = ownerOf(name, ".nv.shared.")) {
      // From sm_90 on, a finished cubin counts the driver's reserve as part of the kernel's shared memory.
      const bool has_reserve =
          cubin_.arch.number >= 90 && !cubin_.relocatable && sizeOf(section) >= reserved_shared_bytes;
      sharing->shared_bytes = sizeOf(section) - (has_reserve ? reserved_shared_bytes : 0);
    } else if (CubinFunction* owner =
                   consumePrefix(name, ".nv.constant") && consumeInteger(name) ? ownerOf(name, ".") : nullptr) {
      add(owner->constant_bytes.emplace(owner->constant_bytes.value_or(0)), section);
    } else {
      return false;
    }
    return true;
  }

  /// Before CUDA 13 the barriers, and before sm_90 the registers, are packed into the section's header.
  void readCode(const ElfFile::Section& section, CubinFunction& function) {
    function.barriers = std::max(function.barriers, static_cast<std::int64_t>((section.sh_flags >> 20U) & 0x1fU));
    if (const std::int64_t registers = section.sh_info >> 24U; registers > 0 && !function.registers)
      function.registers = registers;
    if (!function.is_kernel || cubin_.arch.number < 70)
      return;
    const std::string_view code = file_.contentsOf(section);
    function.stub = stubKind(code);
    function.figures["sass_instructions"] = countInstructions(code);
  }

  void readModuleInfo(const Attribute& attribute) {
    const auto symbol = static_cast<std::size_t>(attribute.word(0).value_or(0));
    CubinFunction* function = symbol < by_index_.size() ? by_index_[symbol] : nullptr;
    const Figure value = attribute.word(1);
    if (function == nullptr)
      return;
    switch (static_cast<InfoKind>(attribute.kind)) {
    case InfoKind::register_count: function->registers = value; break;
    case InfoKind::frame_size: function->frame_bytes = value; break;
    case InfoKind::min_stack_size: function->total_stack_bytes = value != UINT32_MAX ? value : std::nullopt; break;
    default: break;
    }
  }

  void readFunctionInfo(const Attribute& attribute, CubinFunction& function) {
    switch (static_cast<InfoKind>(attribute.kind)) {
    case InfoKind::max_threads: function.max_threads = attribute.volume(); break;
    case InfoKind::required_threads: function.required_threads = attribute.volume(); break;
    case InfoKind::barrier_count: function.barriers = attribute.number; break;
    case InfoKind::api_version:
      if (const Figure version = attribute.word(0); version && !cubin_.toolkit_version)
        cubin_.toolkit_version = fmt::format("{}.{}", *version / 10, *version % 10);
      break;
    default: break;
    }
  }

  CubinFunction* ownerOf(std::string_view section, std::string_view prefix) {
    const auto found = consumePrefix(section, prefix) ? cubin_.functions.find(section) : cubin_.functions.end();
    return found != cubin_.functions.end() ? &found->second : nullptr;
  }

  static void add(std::int64_t& total, const ElfFile::Section& section) {
    total = std::min(total + sizeOf(section), std::int64_t{max_section_bytes});
  }

  ElfFile file_;
  Cubin cubin_;
  std::vector<CubinFunction*> by_index_; ///< Null for a symbol that is no function.
};

} // namespace

Cubin parseCubin(std::string_view bytes) {
  if (!ElfFile::recognizes(bytes))
    throw Error("it is no cubin, as it is no 64-bit ELF file");
  return CubinReader(bytes).read();
}

void copyFigures(const CubinFunction& function, Kernel& kernel) {
  kernel.registers = function.registers;
  kernel.stack_bytes = function.total_stack_bytes ? function.total_stack_bytes : function.frame_bytes;
  kernel.cumulative_stack_bytes = function.total_stack_bytes;
  kernel.shared_bytes = function.shared_bytes;
  kernel.constant_bytes = function.constant_bytes;
  kernel.barriers = function.barriers;
  kernel.code_bytes = function.code_bytes;
  kernel.figures = function.figures;
  kernel.max_threads = function.max_threads;
  kernel.required_threads = function.required_threads;
}

} // namespace culens
