#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace culens {

/// Keeps the most recently used of some costly values. Threads that ask for the same one share one computation.
template <class T>
class Memo {
public:
  using Value = std::shared_ptr<const T>;

  /// Values are dropped while their weights add up to more than `capacity`, but the last three always stay.
  Memo(std::size_t capacity, std::size_t (*weigh)(const T&)) : capacity_(capacity), weigh_(weigh) {}

  /// What `make` throws reaches all who wait for it, and is not kept.
  Value get(const std::string& key, const std::function<T()>& make) {
    std::unique_lock lock(mutex_);
    if (const auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
      const std::shared_future<Value> value = known->value;
      lock.unlock();
      return value.get();
    }
    std::promise<Value> promise;
    const auto entry = entries_.insert(entries_.begin(), Entry{key, promise.get_future().share()});
    lock.unlock();

    Value value;
    try {
      value = std::make_shared<const T>(make());
    } catch (...) {
      promise.set_exception(std::current_exception());
      lock.lock();
      entries_.erase(entry);
      throw;
    }
    promise.set_value(value);
    lock.lock();
    entry->weight = std::max<std::size_t>(weigh_(*value), capacity_ / most_entries + 1);
    const std::list<Entry> dropped = takeOldest(); // Freed once the lock is given up.
    lock.unlock();
    return value;
  }

  void forget(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.weight > 0 && entry.key == key; });
  }

private:
  static constexpr std::size_t fewest_entries = 3;
  static constexpr std::size_t most_entries = 256;

  struct Entry {
    std::string key;
    std::shared_future<Value> value;
    std::size_t weight = 0; ///< Zero while it is being made.
  };

  std::list<Entry> takeOldest() {
    std::list<Entry> dropped;
    std::size_t total = 0;
    std::size_t count = 0;
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      total += entry->weight;
      if (entry->weight > 0 && ++count > fewest_entries && total > capacity_)
        dropped.splice(dropped.end(), entries_, entry);
    }
    return dropped;
  }

  std::size_t capacity_;
  std::size_t (*weigh_)(const T&);
  std::mutex mutex_;
  std::list<Entry> entries_; ///< The most recently used first.
};

} // namespace culens
