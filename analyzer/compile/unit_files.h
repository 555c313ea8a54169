#pragma once

#include "analyzer/compile/compilation.h"
#include "analyzer/formats/listing.h"

namespace culens {

/// Turns paths as a compiler spells them into the names that results use.
class FileNamer {
public:
  FileNamer(fs::path root, fs::path directory) : root_(std::move(root)), directory_(std::move(directory)) {}

  [[nodiscard]] const std::string& operator()(const std::string& spelled);
  void rename(PtxModule& module);
  void rename(std::vector<Instruction>& instructions);

private:
  fs::path root_;
  fs::path directory_;
  std::unordered_map<std::string, std::string> names_;
};

/// Tells the toolkit's headers, which nvcc does not include as system headers.
class ToolkitFolders {
public:
  explicit ToolkitFolders(const Plan& plan);
  [[nodiscard]] bool hold(const fs::path& resolved) const;

private:
  std::vector<fs::path> folders_;
};

/// The files that a unit's preprocessing read, in any of its passes.
struct UnitFiles {
  explicit UnitFiles(const Compilation& compilation);

  [[nodiscard]] IsUserFile isUserFile() const {
    return [this](const std::string& file) { return users.contains(file); };
  }

  /// Takes files as a compiler spells them, and whether each is a system header. Those that it has stay as they
  /// are.
  void addRead(const Compilation& compilation, const std::map<std::string, bool>& included);

  FileNamer name;
  std::map<fs::path, bool>
      all; ///< As spelled, so that a link that is turned elsewhere is noticed. True: the user's.
  std::set<std::string> users;     ///< By name.
  bool lacks_line_markers = false; ///< As with `-Xcompiler -P`, so that `all` is not all.

private:
  std::set<std::string> names_;
};

} // namespace culens
