#include "analyzer/support/own_process.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace culens {
namespace {

std::string firstLineOf(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

} // namespace

void replaceProcess(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers.front(), pointers.data());
  throw Error("cannot start {}: {}", words.front(), std::strerror(errno));
}

bool runIsolated(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { work(); }();
    _exit(0);
  }
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

std::string surroundingBuild() {
  std::string build;
  for (std::string pid = std::to_string(getppid()); pid != "0";) {
    // PID (NAME) STATE PARENT ..., with the start time as the 22nd field. The name may hold anything.
    const std::string stat = firstLineOf("/proc/" + pid + "/stat");
    const std::vector<std::string_view> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    if (fields.size() <= 20)
      break;
    const std::string name = fmt::format(" {} ", between(stat, "(", ")"));
    if (build.empty() || contains(" make gmake ninja ninja-build samu cmake meson scons ", name))
      build = fmt::format("{} {}", pid, fields[20]);
    pid = fields[2];
  }
  return firstLineOf("/proc/sys/kernel/random/boot_id") + " " + build;
}

} // namespace culens
