#pragma once

#include "analyzer/compile/progress.h"
#include "analyzer/compile/scheduler.h"

namespace culens {

/// Calls `work` with each number below `count`, on as many threads as the capacity allows, and reports each end.
inline void runEach(std::size_t count, const std::string& activity, Capacity capacity,
                    const ProgressListener& on_progress, const std::function<void(std::size_t)>& work,
                    std::int64_t memory_bytes = std::int64_t{1} << 30) {
  Scheduler scheduler(capacity);
  std::mutex mutex;
  Progress progress{.units = static_cast<int>(count), .activity = activity};
  for (std::size_t index = 0; index < count; ++index) {
    const auto run = [&, index] {
      work(index);
      const std::scoped_lock lock(mutex);
      progress.fraction = static_cast<double>(++progress.finished_units) / progress.units;
      if (on_progress)
        on_progress(progress);
    };
    scheduler.add({.run = run, .memory_bytes = memory_bytes});
  }
  scheduler.run();
}

} // namespace culens
