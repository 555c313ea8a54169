#include "analyzer/launches/places.h"

#include <clang/Basic/SourceManager.h>

namespace culens {

Place Places::placeOf(clang::SourceLocation location) const {
  const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getFileLoc(location));
  if (place.isInvalid())
    return {};
  return {place.getFilename(), static_cast<int>(place.getLine()), static_cast<int>(place.getColumn())};
}

clang::FileID Places::fileOf(clang::SourceLocation location) const {
  return sources_.getFileID(sources_.getExpansionLoc(location));
}

bool Places::isInSameFile(clang::SourceLocation first, clang::SourceLocation second) const {
  return fileOf(first) == fileOf(second);
}

Places::FileKind Places::kindOf(clang::SourceLocation location) {
  if (location.isInvalid())
    return {};
  const auto [entry, is_new] = kinds_.try_emplace(fileOf(location));
  if (const auto file = is_new ? sources_.getFileEntryRefForID(entry->first) : std::nullopt) {
    const std::string name = file->getName().str();
    const llvm::StringRef text = sources_.getBufferData(entry->first);
    FileKind& kind = entry->second;
    kind.toolkits = request_.is_toolkit_file(name) || name.starts_with(clangHeaderFolder().string());
    kind.users = !kind.toolkits && !sources_.isInSystemHeader(sources_.getExpansionLoc(location));
    kind.in_project = kind.users && request_.is_project_file(name);
    kind.may_launch = text.contains("<<<") || text.contains("dim3") || text.contains("cudaFunc");
  }
  return entry->second;
}

bool Places::isOwn(clang::SourceLocation location) const {
  const clang::FileID file = fileOf(location);
  return file == sources_.getMainFileID() || own_headers_.contains(sources_.getFileEntryForID(file));
}

bool Places::isLibrarys(clang::SourceLocation location) {
  const FileKind kind = kindOf(location);
  return !kind.users || (!kind.in_project && !isOwn(location));
}

void Places::noteInclude(clang::SourceLocation directive, clang::FileEntryRef file, llvm::StringRef folder) {
  if (const auto includer = sources_.getFileEntryRefForID(fileOf(directive));
      includer && isOwn(directive) && includer->getDir().getName() == folder)
    own_headers_.insert(&file.getFileEntry());
}

} // namespace culens
