#include "analyzer/support/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace culens {

FileLock::FileLock(const std::filesystem::path& file, Kind kind)
    : descriptor_(open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666)),
      held_(flock(descriptor_, kind == Kind::shared ? LOCK_SH : LOCK_EX | LOCK_NB) == 0) {}

FileLock::~FileLock() { close(descriptor_); }

} // namespace culens
