#include "lsp/rpc/event_loop.h"

#include "analyzer/support/error.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace culens::lsp {

EventLoop::EventLoop() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (wake_ < 0)
    throw Error("cannot make an event descriptor: {}", std::strerror(errno));
}

EventLoop::~EventLoop() {
  threads_.clear();
  close(wake_);
}

void EventLoop::post(std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(action));
  eventfd_write(wake_, 1);
}

void EventLoop::start(std::function<std::function<void()>()> work,
                      std::function<void(const std::string&)> on_failure) {
  const auto thread = threads_.emplace(threads_.end());
  *thread = std::jthread([this, thread, work = std::move(work), on_failure = std::move(on_failure)]() mutable {
    std::function<void()> then;
    try {
      then = std::exchange(work, nullptr)();
    } catch (const std::exception& failure) {
      then = [on_failure, reason = std::string(failure.what())] { on_failure(reason); };
    }
    post([this, thread, then = std::move(then)] {
      threads_.erase(thread);
      then();
    });
  });
}

bool EventLoop::wait(int input, Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  std::array<pollfd, 2> waiting{{{input, POLLIN, 0}, {wake_, POLLIN, 0}}};
  poll(waiting.data(), waiting.size(), static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT32_MAX)));

  // One at a time, so that one that throws does not take the others with it.
  for (std::unique_lock lock(mutex_); !posted_.empty(); lock.lock()) {
    const std::function<void()> action = std::move(posted_.front());
    posted_.pop_front();
    if (eventfd_t count = 0; posted_.empty())
      eventfd_read(wake_, &count);
    lock.unlock();
    action();
  }
  return waiting[0].revents != 0;
}

} // namespace culens::lsp
