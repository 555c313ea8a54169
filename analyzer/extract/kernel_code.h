#pragma once

#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/cubin.h"
#include "analyzer/toolchain/nvdisasm.h"

namespace culens {

/// Disassembles kernels of one cubin, each with the functions that it calls, and marks their spills.
class Disassembler {
public:
  Disassembler(fs::path nvdisasm, fs::path cubin_file, const Cubin& cubin, const PtxModule& module,
               FileNamer& namer, ProcessLimits limits)
      : nvdisasm_(std::move(nvdisasm)), cubin_file_(std::move(cubin_file)), cubin_(cubin), module_(module),
        namer_(namer), limits_(limits) {}

  using Receiver = std::function<void(const PtxFunction& kernel, std::vector<Instruction> sass)>;
  /// Throws if nvdisasm fails.
  void forEach(const std::vector<const PtxFunction*>& kernels, const Receiver& receive);
  /// One kernel, with `live_registers` where this nvdisasm can tell them.
  [[nodiscard]] std::vector<Instruction> withLiveRegisters(const PtxFunction& kernel);

private:
  using Sections = std::map<std::string_view, std::string_view>;

  /// The kernel's own section and, under -rdc, those of its callees.
  [[nodiscard]] std::vector<std::string_view> sectionsOf(const PtxFunction& kernel) const;
  [[nodiscard]] std::string listingOf(const std::vector<const PtxFunction*>& kernels, SassDetail detail) const;
  [[nodiscard]] std::vector<Instruction> instructionsOf(const PtxFunction& kernel, const Sections& sections) const;

  fs::path nvdisasm_;
  fs::path cubin_file_;
  const Cubin& cubin_;
  const PtxModule& module_;
  FileNamer& namer_;
  ProcessLimits limits_;
};

} // namespace culens
