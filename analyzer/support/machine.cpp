#include "analyzer/support/machine.h"

#include "analyzer/support/text.h"

#include <fmt/chrono.h>
#include <llvm/Support/Threading.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace culens {
namespace {

/// What follows the colon on the line of a /proc file that starts with `key`.
std::string procField(const char* file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);)
    if (line.starts_with(key))
      return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
  return {};
}

template <class Number>
void lowerTo(std::optional<Number>& limit, Number value) {
  limit = std::min(limit.value_or(value), value);
}

/// Reads the files of both versions of control groups. One with no limit holds `max` or -1.
void readGroup(const std::filesystem::path& folder, GroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    if (std::int64_t bytes = 0; std::ifstream(folder / name) >> bytes && bytes > 0)
      lowerTo(limits.memory_bytes, bytes);
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    lowerTo(limits.cores, static_cast<int>(std::min<std::int64_t>(((quota - 1) / period) + 1, INT32_MAX)));
}

} // namespace

std::string environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path helperFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec/culens";
}

std::string hostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string processorName() { return procField("/proc/cpuinfo", "model name"); }

GroupLimits groupLimits(const std::filesystem::path& root) {
  GroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is ID:CONTROLLERS:PATH. Version 2 has one line, with no controllers.
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    // In a container the top folder is the process's own group, and the path may lead nowhere.
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    readGroup(folder, limits);
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path())
      readGroup(folder /= part, limits);
  }
  return limits;
}

int usableCores() {
  const auto cores = static_cast<int>(llvm::hardware_concurrency().compute_thread_count());
  return std::min(cores, groupLimits().cores.value_or(cores));
}

std::int64_t availableMemory() {
  std::int64_t available = std::numeric_limits<std::int64_t>::max();
  const std::string field = procField("/proc/meminfo", "MemAvailable");
  std::string_view digits = field;
  if (const auto kibibytes = consumeInteger(digits))
    available = *kibibytes * 1024;
  return std::min(available, groupLimits().memory_bytes.value_or(available));
}

std::string timestampNow() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

} // namespace culens
