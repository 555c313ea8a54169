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

int usableCores() { return static_cast<int>(llvm::hardware_concurrency().compute_thread_count()); }

std::int64_t availableMemory() {
  std::int64_t available = std::numeric_limits<std::int64_t>::max();
  const std::string field = procField("/proc/meminfo", "MemAvailable");
  std::string_view digits = field;
  if (const auto kibibytes = consumeInteger(digits))
    available = *kibibytes * 1024;
  if (std::int64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
    available = std::min(available, limit);
  return available;
}

std::string timestampNow() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

} // namespace culens
