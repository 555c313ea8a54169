#pragma once

#include "analyzer/formats/binary/device_code.h"
#include "analyzer/model/run.h"
#include "analyzer/support/files.h"

namespace culens {

struct ImageListener {
  Pause pause = [] {};
  std::function<OptionalText(std::string_view)> keep; ///< If set, stores an image and returns its digest.
};

/// The facts that a file's images state. No more than a few are unpacked at a time. Throws at a damaged one.
[[nodiscard]] Unit readDeviceCode(const DeviceCode& code, const std::string& file, const ImageListener& listener);

/// The cubin of one of the targets of a unit that was read from that file. Throws if the file has changed.
[[nodiscard]] std::string rereadCubin(const fs::path& file, const Unit& unit, const Target& target);

} // namespace culens
