// libculens-capture.so, which `culens capture` preloads into every program of a build.
//
// It does nothing unless the program is nvcc or Clang. That one then becomes `culens record` with the same
// arguments, before its own code has run. Looking at the program that really started, and not at a name on PATH,
// is what sees through absolute paths, links and wrappers. It uses nothing of the C++ library that is not in a
// header.

#include "analyzer/capture/capture_protocol.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool endsWith(const char* text, const char* end) {
  const std::size_t length = std::strlen(text);
  return length >= std::strlen(end) && std::strcmp(text + length - std::strlen(end), end) == 0;
}

/// Clang compiles much else, which should not pay for a start of culens.
bool mayNameCuda(const char* word) {
  return endsWith(word, "cu") || endsWith(word, ".CU") || endsWith(word, "cuda") || word[0] == '@';
}

bool isCudaCompiler(int count, char** words) {
  std::array<char, PATH_MAX> program{};
  if (count < 2 || readlink("/proc/self/exe", program.data(), program.size() - 1) <= 0)
    return false;
  const char* name = std::strrchr(program.data(), '/') + 1;
  return std::strcmp(name, "nvcc") == 0 ||
         (std::strncmp(name, "clang", 5) == 0 && std::strspn(name + 5, "+-.0123456789") == std::strlen(name + 5) &&
          std::strncmp(words[1], "-cc1", 4) != 0 && std::any_of(words + 1, words + count, mayNameCuda));
}

// The GNU C library gives a library's constructors the program's arguments.
__attribute__((constructor)) void redirectCompiler(int count, char** words) {
  const char* folder = std::getenv(culens::capture_variable);
  std::array<char, PATH_MAX> culens{};
  if (folder == nullptr || !isCudaCompiler(count, words) ||
      std::snprintf(culens.data(), culens.size(), "%s/%s", folder, culens::capture_program_name) >= PATH_MAX)
    return;
  auto** redirected = static_cast<const char**>(std::calloc(static_cast<std::size_t>(count) + 3, sizeof(char*)));
  if (redirected == nullptr)
    return;
  redirected[0] = culens.data();
  redirected[1] = "record";
  // The path that was started, since Clang's behaviour depends on its name.
  redirected[2] = reinterpret_cast<const char*>(getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
  std::copy(words + 1, words + count, redirected + 3);
  execv(culens.data(), const_cast<char**>(redirected));
  // The capture has ended, and the compiler goes on by itself.
  std::free(static_cast<void*>(redirected));
}

} // namespace
