#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace culens {

/// Keeps the most recently used of some costly values. Threads that ask for the same one share one computation.
template <class T>
class Memo {
public:
  using Value = std::shared_ptr<const T>;

  /// Values are dropped while their weights add up to more than `capacity`, or there are more than `most_entries`
  /// of them. The last three always stay.
  Memo(std::size_t capacity, std::size_t (*weigh)(const T&), std::size_t most_entries = 256)
      : capacity_(capacity), most_entries_(most_entries), weigh_(weigh) {}

  /// What `make` throws reaches all who wait for it, and is not kept.
  Value get(const std::string& key, const std::function<T()>& make) {
    std::unique_lock lock(mutex_);
    if (const auto known = places_.find(key); known != places_.end()) {
      entries_.splice(entries_.begin(), entries_, known->second);
      const std::shared_future<Value> value = known->second->value;
      lock.unlock();
      return value.get();
    }
    std::promise<Value> promise;
    const auto entry = entries_.insert(entries_.begin(), Entry{key, promise.get_future().share()});
    places_.emplace(entry->key, entry);
    lock.unlock();

    Entries dropped; // Freed once the lock is given up.
    Value value;
    try {
      value = std::make_shared<const T>(make());
    } catch (...) {
      promise.set_exception(std::current_exception());
      const std::scoped_lock dropping(mutex_);
      drop(entry, dropped);
      throw;
    }
    promise.set_value(value);
    const std::scoped_lock weighing(mutex_);
    entry->weight = std::max<std::size_t>(weigh_(*value), 1);
    weight_ += entry->weight;
    for (auto kept = entries_.end(); kept != entries_.begin() && isOverfull();)
      if (const auto oldest = std::prev(kept); oldest->weight > 0)
        drop(oldest, dropped);
      else
        kept = oldest;
    return value;
  }

  void forget(const std::string& key) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    if (const auto known = places_.find(key); known != places_.end() && known->second->weight > 0)
      drop(known->second, dropped);
  }

private:
  static constexpr std::size_t fewest_entries = 3;

  struct Entry {
    std::string key;
    std::shared_future<Value> value;
    std::size_t weight = 0; ///< Zero while it is being made.
  };
  using Entries = std::list<Entry>;

  [[nodiscard]] bool isOverfull() const {
    return entries_.size() > fewest_entries && (weight_ > capacity_ || entries_.size() > most_entries_);
  }

  void drop(typename Entries::iterator entry, Entries& dropped) {
    weight_ -= entry->weight;
    places_.erase(entry->key);
    dropped.splice(dropped.end(), entries_, entry);
  }

  std::size_t capacity_;
  std::size_t most_entries_;
  std::size_t (*weigh_)(const T&);
  std::mutex mutex_;
  std::size_t weight_ = 0;
  Entries entries_; ///< The most recently used first.
  std::unordered_map<std::string_view, typename Entries::iterator> places_;
};

} // namespace culens
