#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace culens {

/// The variable's value; empty if it is not set.
[[nodiscard]] std::string environmentValue(const char* name);
/// The folder of the programs that culens brings along, `../libexec/culens` from its own.
[[nodiscard]] std::filesystem::path helperFolder();

[[nodiscard]] std::string hostName();
[[nodiscard]] std::string processorName();

/// The tightest limits of this process's control group and those above it, as Slurm or a container sets them.
struct GroupLimits {
  std::optional<std::int64_t> memory_bytes;
  std::optional<int> cores;
};

/// `root` holds proc/ and sys/.
[[nodiscard]] GroupLimits groupLimits(const std::filesystem::path& root = "/");
/// Those that this process may run on, within its group's quota.
[[nodiscard]] int usableCores();
/// Bytes that new processes can take without swapping, within the group's limit.
[[nodiscard]] std::int64_t availableMemory();
/// The time as ISO 8601, in UTC.
[[nodiscard]] std::string timestampNow();

} // namespace culens
