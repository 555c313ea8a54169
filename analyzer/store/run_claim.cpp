#include "analyzer/store/run_claim.h"

#include <fcntl.h>
#include <unistd.h>

namespace culens {
namespace {

/// A claim is a shared lock on one byte of the lock file, at the offset of the run's id. It does not meet the
/// `flock` that guards against pruning.
struct flock byteOfRun(std::int64_t run, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

int openLockFile(const fs::path& database, int flags) {
  return open((database.string() + "-lock").c_str(), flags | O_RDONLY | O_CLOEXEC, 0666);
}

} // namespace

RunClaim::RunClaim(const fs::path& database, std::int64_t run) : descriptor_(openLockFile(database, O_CREAT)) {
  const struct flock claim = byteOfRun(run, F_RDLCK);
  fcntl(descriptor_, F_OFD_SETLK, &claim);
}

RunClaim::~RunClaim() { close(descriptor_); }

bool isRunClaimed(const fs::path& database, std::int64_t run) {
  const int descriptor = openLockFile(database, 0);
  struct flock probe = byteOfRun(run, F_WRLCK);
  const bool claimed = fcntl(descriptor, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
  close(descriptor);
  return claimed;
}

} // namespace culens
