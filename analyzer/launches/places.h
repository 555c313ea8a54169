#pragma once

#include "analyzer/launches/source_index.h"

#include <clang/Basic/FileEntry.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>

namespace culens {

struct Place {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Says where things are in the source. Within a macro, that is where the macro is used.
class Places {
public:
  Places(const clang::SourceManager& sources, const SourceRequest& request)
      : sources_(sources), request_(request) {}

  [[nodiscard]] Place placeOf(clang::SourceLocation location) const;
  [[nodiscard]] bool isInSameFile(clang::SourceLocation first, clang::SourceLocation second) const;
  /// In the user's files, as opposed to toolkit and system headers.
  [[nodiscard]] bool isUsers(clang::SourceLocation location) { return kindOf(location).users; }
  [[nodiscard]] bool isToolkits(clang::SourceLocation location) { return kindOf(location).toolkits; }
  /// In the unit's source, or in a header that it reaches without the include path, as a library's is not.
  [[nodiscard]] bool isOwn(clang::SourceLocation location) const;
  /// In a file that is neither the unit's own nor under the project's root, or is a toolkit or system header.
  [[nodiscard]] bool isLibrarys(clang::SourceLocation location);
  /// Whether the file has any text that could be a launch or be part of one.
  [[nodiscard]] bool mayLaunch(clang::SourceLocation location) { return kindOf(location).may_launch; }

  /// `folder` is the one in which the preprocessor found the file.
  void noteInclude(clang::SourceLocation directive, clang::FileEntryRef file, llvm::StringRef folder);

private:
  struct FileKind {
    bool users = false;
    bool toolkits = false;
    bool in_project = false;
    bool may_launch = false;
  };

  FileKind kindOf(clang::SourceLocation location);
  [[nodiscard]] clang::FileID fileOf(clang::SourceLocation location) const;

  const clang::SourceManager& sources_;
  const SourceRequest& request_;
  llvm::DenseMap<clang::FileID, FileKind> kinds_;
  llvm::DenseSet<const clang::FileEntry*> own_headers_;
};

} // namespace culens
