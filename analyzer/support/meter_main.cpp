// culens-meter DIRECTORY PROGRAM ARGV0 [ARGUMENT...]
//
// Runs one command for culens and reports what it used. Linux starts a process's peak memory at that of the
// process which made it, so a compiler started by culens itself would never show less than culens's own. This
// program is small enough not to matter. It also takes the command down if culens is killed outright.

#include "analyzer/support/meter_protocol.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace {

bool sendReport(const culens::MeterReport& report) {
  return write(culens::meter_report_descriptor, &report, sizeof report) == sizeof report;
}

[[noreturn]] void becomeCommand(char** argv) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setpgid(0, 0);
  if (chdir(argv[1]) == 0)
    execv(argv[2], argv + 3);
  sendReport({.start_errno = errno});
  _exit(127);
}

/// Returns with the command still unreaped, so that its process group cannot have been reused.
void awaitExitOrStopRequest(pid_t command, const sigset_t& signals) {
  while (sigwaitinfo(&signals, nullptr) != SIGTERM) {
    siginfo_t exited{};
    if (waitid(P_PID, static_cast<id_t>(command), &exited, WEXITED | WNOHANG | WNOWAIT) == 0 && exited.si_pid != 0)
      return;
  }
}

std::int64_t microseconds(const timeval& time) { return (time.tv_sec * 1'000'000) + time.tv_usec; }

} // namespace

int main(int argc, char** argv) {
  const pid_t parent = getppid();
  if (argc < 4 || fcntl(culens::meter_report_descriptor, F_SETFD, FD_CLOEXEC) != 0)
    return 2;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (getppid() != parent)
    return 2;

  const pid_t command = fork();
  if (command == 0)
    becomeCommand(argv);
  if (command < 0)
    return sendReport({.start_errno = errno}) ? 0 : 2;
  setpgid(command, command);

  awaitExitOrStopRequest(command, signals);
  kill(-command, SIGKILL);
  culens::MeterReport report;
  waitpid(command, &report.wait_status, 0);
  while (waitpid(-command, nullptr, 0) > 0) {
  }
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  report.cpu_microseconds = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
  report.peak_rss_bytes = usage.ru_maxrss * 1024;
  return sendReport(report) ? 0 : 2;
}
