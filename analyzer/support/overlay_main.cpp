// libculens-overlay.so, which an Overlay preloads into compilers.
//
// GCC has no option that replaces a file's text, and a copy of the tree would change the names in the output and
// miss absolute includes. So this stands in front of the C library's functions that look at a file. It runs inside
// other people's programs, and therefore uses nothing of the C++ library that is not in a header.

#include "analyzer/support/overlay_protocol.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

using Path = std::array<char, PATH_MAX>;

template <class... Parts>
bool print(Path& path, const char* format, Parts... parts) {
  return std::snprintf(path.data(), path.size(), format, parts...) < PATH_MAX;
}

bool exists(const Path& path) { return faccessat(AT_FDCWD, path.data(), F_OK, 0) == 0; }

bool findText(const char* file, bool opens, Path& text) {
  const char* overlay = std::getenv(culens::overlay_variable);
  if (overlay == nullptr || file == nullptr)
    return false;
  Path target;
  if (readlink(file, target.data(), target.size()) > 0 && realpath(file, target.data()) != nullptr)
    file = target.data();
  const char* slash = std::strrchr(file, '/');
  const char* name = slash != nullptr ? slash + 1 : file;
  Path folder;
  if (!print(text, "%s/%s", overlay, name) || !exists(text) ||
      !print(text, "%.*s.", static_cast<int>(name - file), file) ||
      realpath(text.data(), folder.data()) == nullptr ||
      !print(text, "%s/%s/%s/%s", overlay, name, folder.data(), culens::overlay_text_name) || !exists(text))
    return false;
  if (Path mark; opens && print(mark, "%s/%s/%s/%s", overlay, name, folder.data(), culens::overlay_opened_name))
    mkdir(mark.data(), S_IRWXU);
  return true;
}

/// The path to use in place of the one that the program gave.
class Redirected {
public:
  Redirected(const char* file, bool opens) {
    const int error = errno;
    path_ = findText(file, opens, text_) ? text_.data() : file;
    errno = error;
  }
  [[nodiscard]] const char* path() const { return path_; }

private:
  Path text_;
  const char* path_;
};

int openFile(const char* file, int flags, va_list rest) {
  if ((flags & O_ACCMODE) == O_RDONLY && (flags & O_CREAT) == 0)
    return openat(AT_FDCWD, Redirected(file, true).path(), flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return openat(AT_FDCWD, file, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

} // namespace

// Each has a name of its own here and the C library's in the symbol table, which keeps it clear of the macros and
// inline versions in the library's headers. Each calls its `at` sibling, which compilers do not use.
extern "C" {
int overlayOpen(const char* file, int flags, ...) __asm__("open");
int overlayOpen64(const char* file, int flags, ...) __asm__("open64") __attribute__((alias("open")));
int overlayAccess(const char* file, int mode) __asm__("access");
int overlayStat(const char* file, struct stat* status) __asm__("stat");
int overlayStat64(const char* file, struct stat* status) __asm__("stat64") __attribute__((alias("stat")));
// What programs call that were built for a C library before 2.33, as conda's compilers are.
int overlayOldStat(int version, const char* file, struct stat* status) __asm__("__xstat");
int overlayOldStat64(int version, const char* file, struct stat* status) __asm__("__xstat64")
    __attribute__((alias("__xstat")));
}

int overlayOpen(const char* file, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = openFile(file, flags, rest);
  va_end(rest);
  return descriptor;
}

int overlayAccess(const char* file, int mode) {
  return faccessat(AT_FDCWD, Redirected(file, false).path(), mode, 0);
}

int overlayStat(const char* file, struct stat* status) {
  return fstatat(AT_FDCWD, Redirected(file, false).path(), status, 0);
}

int overlayOldStat(int /*version*/, const char* file, struct stat* status) { return overlayStat(file, status); }
