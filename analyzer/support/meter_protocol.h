#pragma once

#include <cstdint>

namespace culens {

inline constexpr int meter_report_descriptor = 3;

/// What culens-meter writes, once, when its command has ended.
struct MeterReport {
  int start_errno = 0; ///< Nonzero if the command could not be started.
  int wait_status = 0;
  std::int64_t cpu_microseconds = 0;
  std::int64_t peak_rss_bytes = 0;
};

} // namespace culens
