#pragma once

#include "analyzer/toolchain/compile_database.h"

namespace culens {

/// The same compile from its source's folder, with no need of the folder that it ran in or of options files there.
/// pip builds in a folder that it then removes.
[[nodiscard]] CompileCommand detached(const CompileCommand& command);

/// The commands of a project's captured builds. A build runs only those whose files changed, so the others stay.
class CapturedCommands {
public:
  explicit CapturedCommands(const std::vector<CompileCommand>& earlier);

  /// Puts the command in the place of the one that made the same output, and returns its name's variant.
  OptionalText add(const CompileCommand& command, CompileCommand if_folder_goes);
  /// Takes back one that was added.
  void remove(const CompileCommand& command);
  /// Those whose sources are still there, by file.
  [[nodiscard]] std::vector<CompileCommand> list() const;
  /// The sources that were added and have gone since.
  [[nodiscard]] std::vector<fs::path> removedSources() const;

private:
  struct Entry {
    CompileCommand command;
    CompileCommand if_folder_goes;
    fs::path output;
    bool is_earlier = false;
  };

  std::map<fs::path, std::vector<Entry>> by_file_;
};

} // namespace culens
