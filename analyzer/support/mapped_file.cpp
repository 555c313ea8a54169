#include "analyzer/support/mapped_file.h"

#include "analyzer/support/error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// Not LLVM's MemoryBuffer: it gives pages back with posix_madvise, for which glibc does nothing.

namespace culens {

MappedFile::MappedFile(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw Error("{}", std::generic_category().message(errno));
  size_ = static_cast<std::size_t>(std::max<off_t>(0, lseek(descriptor, 0, SEEK_END)));
  if (size_ > 0)
    start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int failure = errno;
  close(descriptor);
  if (start_ == MAP_FAILED)
    throw Error("{}", std::generic_category().message(failure));
}

MappedFile::~MappedFile() {
  if (size_ > 0)
    munmap(start_, size_);
}

void MappedFile::releasePages() { madvise(start_, size_, MADV_DONTNEED); }

} // namespace culens
