#pragma once

// Runs a graph of tasks on a fixed number of threads. It knows nothing of compilers.

#include "analyzer/model/facts.h"

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <set>
#include <vector>

namespace culens {

struct Task {
  std::function<void()> run;
  std::pair<double, double> urgency; ///< Of the ready tasks that fit, the greatest starts first.
  std::int64_t memory_bytes = 0;
  bool in_process = false; ///< It takes much of culens's own memory, so few such run at once.
};

struct Capacity {
  int jobs = 1;
  std::int64_t memory_bytes = INT64_MAX; ///< A task that needs more still runs, alone.
  int in_process_jobs = 1;
};

/// The jobs and memory to use, from what was asked for and what the machine has.
[[nodiscard]] Capacity capacityFor(Figure jobs, Figure memory_bytes);

class Scheduler {
public:
  using TaskId = std::size_t;

  explicit Scheduler(Capacity capacity) : capacity_(capacity) {}

  /// A running task may add more.
  TaskId add(Task task, const std::vector<TaskId>& after = {});
  /// Returns when all tasks have ended. If one throws, `on_failure` is called, no other starts, and the exception
  /// is thrown here once those that are running have ended.
  void run(const std::function<void()>& on_failure = [] {});

private:
  struct Node {
    Task task;
    std::size_t waits_for = 0;
    std::vector<TaskId> followers;
    bool done = false;
  };
  using Ready = std::set<std::tuple<double, double, TaskId>>;

  void work(const std::function<void()>& on_failure);
  void markReady(TaskId id);
  Ready::iterator nextThatFits();
  void account(const Task& task, int sign);

  Capacity capacity_;
  Capacity in_use_{0, 0, 0};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Node> nodes_;
  Ready ready_;
  std::exception_ptr failure_;
};

} // namespace culens
