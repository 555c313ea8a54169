#pragma once

#include "analyzer/formats/binary/fatbin.h"
#include "analyzer/model/facts.h"

namespace culens {

/// The fatbins of one file, or of one member of an archive. They point into its bytes.
struct DeviceCode {
  OptionalText member;
  std::vector<Fatbin> fatbins;
  /// What a device link made some of those from. The driver compiles their PTX and links again if it has to.
  std::vector<Fatbin> link_inputs;
};

/// Whether the bytes start as a cubin, fatbin, archive, or a 64-bit ELF object, library or program does.
[[nodiscard]] bool isBinary(std::string_view bytes);

/// Leaves out what has no device code. Throws if the bytes are foreign or damaged.
[[nodiscard]] std::vector<DeviceCode> findDeviceCode(std::string_view bytes, const Pause& pause = [] {});

} // namespace culens
