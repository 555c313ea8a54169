#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace culens::lsp {

using Clock = std::chrono::steady_clock;

/// One thread owns all of the server's state. Whatever may take long runs on a thread of its own, works on values
/// that never change, and hands its result back through here.
class EventLoop {
public:
  EventLoop();
  /// Waits for the jobs, so cancel them first.
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  /// From any thread.
  void post(std::function<void()> action);

  /// Runs `work` on another thread, and then on this one what it returns, or `on_failure` if it throws.
  void start(std::function<std::function<void()>()> work, std::function<void(const std::string&)> on_failure);

  /// Waits for input, for something posted or for the deadline, and runs what was posted. True if there is input.
  bool wait(int input, Clock::time_point deadline);

private:
  int wake_;
  std::mutex mutex_;
  std::list<std::function<void()>> posted_;
  std::list<std::jthread> threads_;
};

} // namespace culens::lsp
