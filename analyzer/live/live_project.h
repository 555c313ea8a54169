#pragma once

// Which project and which units an open file belongs to. Nothing here starts a program.

#include "analyzer/model/arch.h"
#include "analyzer/project/includers.h"
#include "analyzer/project/project.h"

namespace culens {

/// What an editor asks for in place of what would be found.
struct LiveChoices {
  std::vector<fs::path> workspace_folders;
  std::optional<fs::path> compile_commands;
  std::optional<fs::path> database;
  std::size_t header_units = 4; ///< How many units are compiled for a header that defines kernels.

  bool operator==(const LiveChoices&) const = default;
};

/// A project as its files described it at one time.
struct LiveProject {
  Project project;
  fs::path root; ///< Of the sources.
  fs::path database;
  std::optional<fs::path> compile_commands;
  std::vector<UnitRequest> units;
  std::vector<Arch> archs; ///< Those of the settings.

  /// Whether compiling would run what the project's own files say.
  [[nodiscard]] bool needsTrust() const;
};

struct OpenFile {
  fs::path path;
  bool is_cuda = false; ///< By its name or the editor's word, as opposed to any C++ file.
  bool has_kernels = false;
  bool has_device_code = false;

  auto operator<=>(const OpenFile&) const = default;
};

struct FileBinding {
  std::shared_ptr<const LiveProject> project; ///< Null if the file is none of culens's business.
  std::vector<UnitRequest> compiled;          ///< The best first.
  std::vector<UnitRequest> recorded;          ///< More units with its kernels, to be shown from the history alone.
  std::size_t includers = 0;
  OptionalText problem;    ///< Why nothing can be compiled.
  std::string history;     ///< Changes when a run is recorded.
  std::int64_t serial = 0; ///< Another for each time that the file was bound anew.
};

/// Remembers what it read for as long as the files stay as they are. For one thread at a time.
class FileBinder {
public:
  /// One binding for each file.
  [[nodiscard]] std::vector<FileBinding> bind(const std::vector<OpenFile>& files, const LiveChoices& choices);

private:
  struct Place {
    fs::path folder;
    std::optional<fs::path> compile_commands;
    auto operator<=>(const Place&) const = default;
  };
  struct Loaded {
    std::string stamp;
    std::shared_ptr<const LiveProject> project;
    OptionalText problem;
    std::map<OpenFile, FileBinding> bindings;
  };

  [[nodiscard]] std::optional<Place> placeOf(const OpenFile& file) const;
  void refresh(const Place& place, Loaded& loaded) const;

  std::int64_t serial_ = 0;
  LiveChoices choices_;
  std::vector<OpenFile> files_;
  std::map<Place, Loaded> projects_;
};

} // namespace culens
