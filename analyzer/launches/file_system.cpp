#include "analyzer/launches/file_system.h"

#include <llvm/Support/xxhash.h>

namespace culens {
namespace {

/// What nvcc gives host code and Clang does not.
constexpr const char* as_in_nvcc = R"(
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
// As templates, these yield to any that the user has.
template <class A, class B, class... None> constexpr auto min(A a, B b, None...) -> decltype(+a + +b) {
  return b < a ? b : a; }
template <class A, class B, class... None> constexpr auto max(A a, B b, None...) -> decltype(+a + +b) {
  return a < b ? b : a; }
#define __culens_extremes(prefix, T) \
  template <class... None> constexpr T prefix##min(T a, T b, None...) { return b < a ? b : a; } \
  template <class... None> constexpr T prefix##max(T a, T b, None...) { return a < b ? b : a; }
__culens_extremes(u, unsigned) __culens_extremes(ll, long long) __culens_extremes(ull, unsigned long long)
#define __culens_math(name) \
  template <class... None> double name(double, None...); template <class... None> float name##f(float, None...);
__culens_math(rsqrt) __culens_math(rcbrt) __culens_math(sinpi) __culens_math(cospi) __culens_math(erfinv)
__culens_math(erfcinv) __culens_math(erfcx) __culens_math(normcdf) __culens_math(normcdfinv)
// A kernel with __block_size__ is launched without a block.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3 = dim3(), size_t, void*);
#undef __block_size__
#define __culens_list(...) __VA_ARGS__
#define __block_size__(block, ...) \
  __attribute__((annotate("block_size", __culens_list block __VA_OPT__(, __culens_list __VA_ARGS__))))
// Clang refuses clusters that nvcc takes. They are read from the compiled code.
#undef __cluster_dims__
#define __cluster_dims__(...)
)";

/// LLVM's own overlays match a path by its spelling, and so miss a file that is reached through a link.
class OverlaidFiles : public llvm::vfs::ProxyFileSystem {
public:
  OverlaidFiles(llvm::IntrusiveRefCntPtr<FileSystem> disk, fs::path directory,
                std::shared_ptr<const Overlay> overlay)
      : ProxyFileSystem(std::move(disk)), directory_(std::move(directory)), overlay_(std::move(overlay)) {
    for (const auto& [file, text] : overlay_->texts())
      texts_.addFile(file.string(), static_cast<time_t>(llvm::xxh3_64bits(*text) % INT32_MAX) + 1,
                     llvm::MemoryBuffer::getMemBuffer(*text));
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    const auto* entry = overlay_->find(directory_ / path.str());
    if (entry == nullptr)
      return ProxyFileSystem::status(path);
    const auto found = texts_.status(entry->first.string());
    return found ? llvm::vfs::Status::copyWithNewName(*found, path) : found;
  }

  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const auto* entry = overlay_->find(directory_ / path.str());
    return entry == nullptr ? ProxyFileSystem::openFileForRead(path)
                            : llvm::vfs::File::getWithPath(texts_.openFileForRead(entry->first.string()), path);
  }

private:
  fs::path directory_;
  std::shared_ptr<const Overlay> overlay_;
  llvm::vfs::InMemoryFileSystem texts_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystemAt(const fs::path& directory,
                                                             std::shared_ptr<const Overlay> overlay) {
  auto placeholders = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  placeholders->addFile(std::string(placeholder_folder) + "/curand_mtgp32_kernel.h", 0,
                        llvm::MemoryBuffer::getMemBuffer(""));
  placeholders->addFile(std::string(placeholder_folder) + "/as_in_nvcc.h", 0,
                        llvm::MemoryBuffer::getMemBuffer(as_in_nvcc));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem());
  files->pushOverlay(placeholders);
  std::ignore = files->setCurrentWorkingDirectory(directory.string()); // If it is gone, the parse says so.
  if (!overlay || overlay->texts().empty())
    return files;
  return llvm::makeIntrusiveRefCnt<OverlaidFiles>(files, directory, std::move(overlay));
}

} // namespace culens
