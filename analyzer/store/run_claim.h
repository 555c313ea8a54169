#pragma once

// Tells a run that is still being written from one whose process was killed.

#include "analyzer/support/files.h"

namespace culens {

/// Says that this process is working on a run. The system ends the claim with the process, however that ends.
class RunClaim {
public:
  RunClaim(const fs::path& database, std::int64_t run);
  ~RunClaim();
  RunClaim(const RunClaim&) = delete;
  RunClaim& operator=(const RunClaim&) = delete;

private:
  int descriptor_;
};

/// Takes no lock and creates no file.
[[nodiscard]] bool isRunClaimed(const fs::path& database, std::int64_t run);

} // namespace culens
