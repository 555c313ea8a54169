#pragma once

#include "analyzer/support/overlay.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace culens {

/// Holds empty stand-ins for headers that Clang's CUDA wrapper includes and a toolkit need not have.
inline constexpr const char* placeholder_folder = "/culens-placeholders";

/// The files as Clang is to see them from `directory`. A text of the overlay, which may be null, has a time stamp
/// that follows from its content alone, so a preamble stays valid for as long as the text is the same.
[[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystemAt(const fs::path& directory,
                                                                           std::shared_ptr<const Overlay> overlay);

} // namespace culens
