#pragma once

#include "analyzer/support/files.h"
#include "analyzer/support/process.h"

#include <map>
#include <memory>

namespace culens {

/// Texts that stand in for files, such as an editor's unsaved buffers. A compiler sees them under the files' own
/// names, so `__FILE__`, line markers, symbols and the search for headers are as they will be once they are saved.
/// It never changes, so threads may share it.
class Overlay {
public:
  using Text = std::shared_ptr<const std::string>;
  /// By path, with links resolved. A file need not exist.
  using Texts = std::map<fs::path, Text>;

  Overlay() = default;
  explicit Overlay(Texts texts);

  [[nodiscard]] const Texts& texts() const { return texts_; }
  /// The entry for an absolute path in any spelling; null if the file on disk counts.
  [[nodiscard]] const Texts::value_type* find(const fs::path& file) const;
  [[nodiscard]] bool isFile(const fs::path& file) const;
  [[nodiscard]] std::string read(const fs::path& file) const;

  /// Makes the command, and all that it starts, open these texts in place of the files.
  void applyTo(Command& command) const;
  /// Throws if this is one of the texts and no such command has opened it. Call it for each file that a compiler
  /// is known to have read: one that is linked statically goes to the disk.
  void requireOpened(const fs::path& file) const;

private:
  [[nodiscard]] fs::path folderOf(const fs::path& file) const;

  Texts texts_;
  std::unique_ptr<TemporaryFolder> copies_;
};

} // namespace culens
