#pragma once

#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/binary/kernel_image.h"
#include "analyzer/sass/code.h"
#include "analyzer/support/memo.h"
#include "analyzer/toolchain/nvdisasm.h"

namespace culens {

struct Disassembler {
  fs::path program;
  ProcessLimits limits;
  /// If set, a small cubin is listed whole and kept here, so that all who read it share one start of nvdisasm.
  Memo<std::string>* listings = nullptr;
};

/// The nvdisasm for that compiler's code. Throws, with the remedy, if there is none.
[[nodiscard]] Disassembler disassemblerFor(const fs::path& compiler);

/// The machine code of one cubin. All SASS that culens reads comes from here. Whatever starts nvdisasm throws if
/// that fails. Kernels are named by their symbols, and come with the functions that they call.
class CubinCode {
public:
  /// Throws if the bytes are no cubin.
  CubinCode(std::string cubin, Disassembler disassembler, FileNamer namer);
  CubinCode(const CubinCode&) = delete;
  CubinCode& operator=(const CubinCode&) = delete;

  [[nodiscard]] const KernelImages& images() const { return images_; }

  /// `receive` gets each kernel's position in the list, and its code, which is empty if the cubin does not have
  /// it.
  void forEach(const std::vector<std::string_view>& kernels,
               const std::function<void(std::size_t, sass::Code)>& receive);
  /// With `live_registers` where this nvdisasm can tell them.
  [[nodiscard]] sass::Code withLiveRegisters(std::string_view kernel);
  /// As nvdisasm prints it. With no kernel, all of the cubin.
  [[nodiscard]] std::string text(std::span<const std::string_view> kernels,
                                 SassDetail detail = SassDetail::lines) const;
  /// The listing that is shared through `Disassembler::listings`; null if this cubin has none.
  std::shared_ptr<const std::string> sharedListing() const;

private:
  [[nodiscard]] sass::Code parse(std::string_view kernel,
                                 const std::map<std::string_view, std::string_view>& listed) const;

  std::string cubin_;
  KernelImages images_;
  Disassembler disassembler_;
  FileNamer namer_;
};

/// Tells the files that the unit has as its sources. The unit has to outlive it.
[[nodiscard]] IsUserFile userFilesOf(const Unit& unit);

/// Gives the machine code the inlining chains that only the kernel's PTX has.
void completeOrigins(sass::Code& code, const std::vector<Instruction>& ptx);

/// Each loop's place among the user's lines, and its instructions.
[[nodiscard]] std::vector<LoopSummary> summarizeLoops(const sass::Code& code, const LineFolding& folding);

} // namespace culens
