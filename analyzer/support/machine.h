#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace culens {

/// The variable's value; empty if it is not set.
[[nodiscard]] std::string environmentValue(const char* name);
/// The folder of the programs that culens brings along, `../libexec/culens` from its own.
[[nodiscard]] std::filesystem::path helperFolder();

[[nodiscard]] std::string hostName();
[[nodiscard]] std::string processorName();
[[nodiscard]] int usableCores();
/// Bytes that new processes can take without swapping, within the container's limit.
[[nodiscard]] std::int64_t availableMemory();
/// The time as ISO 8601, in UTC.
[[nodiscard]] std::string timestampNow();

} // namespace culens
