#include "analyzer/support/process.h"

#include "analyzer/support/error.h"
#include "analyzer/support/files.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/meter_protocol.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace culens {
namespace {

using Clock = std::chrono::steady_clock;
using Ending = ProcessResult::Ending;

class Pipe {
public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw Error("cannot make a pipe: {}; lower -j or raise the limit on open files", std::strerror(errno));
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  ~Pipe() {
    closeEnd(0);
    closeEnd(1);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  [[nodiscard]] int readEnd() const { return ends_[0]; }
  [[nodiscard]] int writeEnd() const { return ends_[1]; }
  void closeWriteEnd() { closeEnd(1); }

  /// Appends what is waiting, at most one buffer. False if there was nothing.
  bool readInto(std::string& text) {
    if (ends_[0] < 0)
      return false;
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(ends_[0], buffer.data(), buffer.size());
    if (count == 0)
      closeEnd(0);
    if (count > 0)
      text.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

private:
  void closeEnd(std::size_t end) {
    if (ends_[end] >= 0)
      close(ends_[end]);
    ends_[end] = -1;
  }

  std::array<int, 2> ends_{-1, -1};
};

pid_t startMeter(const Command& command, const fs::path& program, const std::array<Pipe, 3>& pipes) {
  static const std::string meter = helperFolder() / "culens-meter";
  std::vector<std::string> arguments{meter, command.directory, program};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  std::vector<std::string> environment = environmentWith(command.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, pipes[0].writeEnd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipes[1].writeEnd(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipes[2].writeEnd(), meter_report_descriptor);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, meter.c_str(), &actions, &attributes, pointersTo(arguments).data(),
                                pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw Error("cannot start {}: {}; it is part of culens and has to stay at that place beside the program",
                meter, std::strerror(error));
  return pid;
}

std::optional<Ending> reasonToStop(const ProcessResult& result, const ProcessLimits& limits,
                                   Clock::time_point start) {
  if (limits.cancellation != nullptr && limits.cancellation->requested())
    return Ending::cancelled;
  if (limits.timeout && Clock::now() - start > *limits.timeout)
    return Ending::timed_out;
  if (result.output.size() + result.errors.size() > limits.output_bytes)
    return Ending::flooded;
  return std::nullopt;
}

void applyReport(const std::string& bytes, ProcessResult& result) {
  MeterReport report{.wait_status = SIGKILL}; // No report means that the meter itself was killed.
  if (bytes.size() >= sizeof report)
    std::memcpy(&report, bytes.data(), sizeof report);
  result.cpu_ms = static_cast<double>(report.cpu_microseconds) / 1000;
  result.peak_rss_bytes = report.peak_rss_bytes;
  if (report.start_errno != 0) {
    result.ending = Ending::not_started;
    result.code = report.start_errno;
  } else if (WIFSIGNALED(report.wait_status)) {
    result.ending = Ending::signalled;
    result.code = WTERMSIG(report.wait_status);
  } else {
    result.code = WEXITSTATUS(report.wait_status);
  }
}

} // namespace

std::vector<std::string> environmentWith(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  for (const auto& [name, value] : changes)
    if (value)
      entries.push_back(name + "=" + *value);
  return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string ProcessResult::describeEnding() const {
  switch (ending) {
  case Ending::exited: return fmt::format("exited with code {}", code);
  case Ending::signalled:
    return fmt::format("was ended by signal {} ({}){}", code, strsignal(code),
                       code == SIGKILL ? "; if memory ran out, lower -j or --memory" : "");
  case Ending::not_started: return fmt::format("could not be started: {}", std::strerror(code));
  case Ending::timed_out: return "was stopped at the time limit";
  case Ending::cancelled: return "was interrupted";
  case Ending::flooded: return "was stopped for printing too much";
  }
  return {};
}

ProcessResult runProcess(const Command& command, const ProcessLimits& limits) {
  const auto own_path = command.environment.find("PATH");
  const std::string search_path =
      own_path != command.environment.end() ? own_path->second.value_or("") : environmentValue("PATH");
  const auto program = findProgram(command.arguments.at(0), search_path, fs::absolute(command.directory));
  if (!program)
    return {.ending = Ending::not_started, .code = ENOENT};

  std::array<Pipe, 3> pipes;
  auto& [output, errors, report] = pipes;
  const auto start = Clock::now();
  const pid_t meter = startMeter(command, *program, pipes);
  for (Pipe& pipe : pipes)
    pipe.closeWriteEnd();

  ProcessResult result;
  std::string report_bytes;
  std::optional<Ending> stopped;
  // The report's pipe, not the output's, marks the end: a daemon that the command left may hold the others open.
  while (report.readEnd() >= 0) {
    std::array<pollfd, 3> waiting{
        {{output.readEnd(), POLLIN, 0}, {errors.readEnd(), POLLIN, 0}, {report.readEnd(), POLLIN, 0}}};
    constexpr int limit_check_ms = 20;
    poll(waiting.data(), waiting.size(), limit_check_ms);
    output.readInto(result.output);
    errors.readInto(result.errors);
    report.readInto(report_bytes);
    if (!stopped && report_bytes.empty()) {
      stopped = reasonToStop(result, limits, start);
      if (stopped)
        kill(meter, SIGTERM);
    }
  }
  result.wall_ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  while (result.output.size() + result.errors.size() <= limits.output_bytes &&
         (output.readInto(result.output) || errors.readInto(result.errors))) {
  }
  while (waitpid(meter, nullptr, 0) < 0 && errno == EINTR) {
  }
  applyReport(report_bytes, result);
  result.ending = stopped.value_or(result.ending);
  return result;
}

} // namespace culens
