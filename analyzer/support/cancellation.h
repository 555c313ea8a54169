#pragma once

#include <atomic>

namespace culens {

/// A request to stop that work polls. `request` is safe in a signal handler.
class Cancellation {
public:
  void request() { requested_ = true; }
  [[nodiscard]] bool requested() const { return requested_; }

private:
  std::atomic<bool> requested_ = false;
};

} // namespace culens
