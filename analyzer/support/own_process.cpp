#include "analyzer/support/own_process.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

namespace culens {
namespace {

std::string firstLineOf(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

} // namespace

void replaceProcess(std::vector<std::string> words) {
  execvp(words.front().c_str(), pointersTo(words).data());
  throw Error("cannot start {}: {}", words.front(), std::strerror(errno));
}

ForegroundProcess::ForegroundProcess(std::vector<std::string> words, const EnvironmentChanges& environment,
                                     bool output_to_errors) {
  std::vector<std::string> variables = environmentWith(environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_errors)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int error = posix_spawnp(&pid_, words.front().c_str(), &actions, nullptr, pointersTo(words).data(),
                                 pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw Error("cannot start {}: {}; to run a line of shell, write `sh -c 'LINE'`", words.front(),
                std::strerror(error));
}

ForegroundProcess::~ForegroundProcess() {
  askToStop();
  while (!exit_code_ && waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<int> ForegroundProcess::exitCode() {
  if (int status = 0; !exit_code_ && waitpid(pid_, &status, WNOHANG) != 0)
    exit_code_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return exit_code_;
}

void ForegroundProcess::askToStop() {
  if (!exit_code_ && !std::exchange(asked_to_stop_, true))
    kill(pid_, SIGTERM);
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
