#pragma once

#include "analyzer/toolchain/compile_database.h"

namespace culens {

/// The commands of a project's captured builds. A build runs only those whose files changed, so the others stay.
class CapturedCommands {
public:
  explicit CapturedCommands(std::vector<CompileCommand> earlier);

  /// Puts the command in the place of the one that made the same output, and returns its name's variant.
  OptionalText add(const CompileCommand& command);
  /// Takes back one that was added.
  void remove(const CompileCommand& command);
  /// Those whose files are still there, by file.
  [[nodiscard]] std::vector<CompileCommand> list() const;

private:
  struct Entry {
    CompileCommand command;
    fs::path output;
    bool is_earlier = false;
  };

  std::map<fs::path, std::vector<Entry>> by_file_;
};

} // namespace culens
