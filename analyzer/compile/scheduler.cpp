#include "analyzer/compile/scheduler.h"

#include "analyzer/support/machine.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace culens {

Capacity capacityFor(Figure jobs, Figure memory_bytes) {
  const int count = static_cast<int>(jobs.value_or(usableCores()));
  // Clang's parse is about a tenth of a unit's work, so a quarter of the jobs keeps up.
  return {count, memory_bytes.value_or(availableMemory()), std::max(1, count / 4)};
}

Scheduler::TaskId Scheduler::add(Task task, const std::vector<TaskId>& after) {
  const std::scoped_lock lock(mutex_);
  const TaskId id = nodes_.size();
  Node& node = nodes_.emplace_back(Node{.task = std::move(task)});
  for (const TaskId earlier : after)
    if (!nodes_.at(earlier).done) {
      nodes_[earlier].followers.push_back(id);
      ++node.waits_for;
    }
  if (node.waits_for == 0)
    markReady(id);
  return id;
}

void Scheduler::markReady(TaskId id) {
  const auto [first, second] = nodes_[id].task.urgency;
  ready_.emplace(-first, -second, id);
  changed_.notify_one();
}

Scheduler::Ready::iterator Scheduler::nextThatFits() {
  const auto next = std::ranges::find_if(ready_, [&](const auto& entry) {
    return !nodes_[std::get<TaskId>(entry)].task.in_process || in_use_.in_process_jobs < capacity_.in_process_jobs;
  });
  // Smaller tasks do not overtake one that waits for memory: it would wait for ever, and it is the longest.
  const bool fits =
      next != ready_.end() && (in_use_.jobs == 0 || nodes_[std::get<TaskId>(*next)].task.memory_bytes <=
                                                        capacity_.memory_bytes - in_use_.memory_bytes);
  return fits ? next : ready_.end();
}

void Scheduler::account(const Task& task, int sign) {
  in_use_.jobs += sign;
  in_use_.memory_bytes += sign * task.memory_bytes;
  in_use_.in_process_jobs += task.in_process ? sign : 0;
}

void Scheduler::work(const std::function<void()>& on_failure) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return failure_ || in_use_.jobs == 0 || nextThatFits() != ready_.end(); });
    if (failure_ || ready_.empty())
      return;
    Node& node = nodes_[std::get<TaskId>(ready_.extract(nextThatFits()).value())];
    account(node.task, 1);
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(node.task.run, nullptr)();
    } catch (...) {
      failure = std::current_exception();
      on_failure();
    }
    lock.lock();
    if (!failure_)
      failure_ = failure;
    account(node.task, -1);
    node.done = true;
    for (const TaskId follower : node.followers)
      if (--nodes_[follower].waits_for == 0)
        markReady(follower);
    changed_.notify_all();
  }
}

void Scheduler::run(const std::function<void()>& on_failure) {
  {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(capacity_.jobs));
    for (int job = 0; job < capacity_.jobs; ++job)
      threads.emplace_back([&] { work(on_failure); });
  }
  if (failure_)
    std::rethrow_exception(failure_);
}

} // namespace culens
