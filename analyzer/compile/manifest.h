#pragma once

// All that a unit's result depends on. Each entry can say in words that it changed, so every miss has a reason.

#include "analyzer/compile/surroundings.h"

namespace culens {

class Manifest {
public:
  /// Something known before compiling, such as the flags. The settings alone make the cache key.
  void addSetting(std::string name, std::string value);

  // These return false if what they add changed at or after `since`, when the compiler may have seen something
  // else.

  /// A file's content.
  bool addFile(const fs::path& file, FileStates& states, FileStates::Time since);
  /// Whether a header is there, and which file it is: a new one can hide another of the same name.
  bool addPlace(const fs::path& folder, const std::string& header, FileStates::Time since);
  /// The content of each file in such a place that equals one that was read. `#pragma once` makes GCC pass over a
  /// copy without a trace, until it is edited.
  bool addCopies(FileStates& states, FileStates::Time since);
  /// The names in a folder.
  bool addListing(const fs::path& folder, Surroundings& surroundings, FileStates::Time since);
  /// What a host compiler says of its own folders and macros. False if it gave no answer.
  bool addHostSearch(const std::string& question, Surroundings& surroundings);
  /// What `name` means in `folders` followed by PATH.
  void addProgram(const std::string& name, const std::string& folders);

  [[nodiscard]] Digest key() const;
  /// Why `earlier` was made for other settings than these.
  [[nodiscard]] OptionalText changedSetting(const Manifest& earlier) const;
  /// The first thing on disk that is not as it was.
  [[nodiscard]] OptionalText changedInput(FileStates& states, Surroundings& surroundings,
                                          const fs::path& root) const;

  [[nodiscard]] std::string serialize() const;
  [[nodiscard]] static Manifest deserialize(std::string_view bytes);

private:
  enum class Kind : char {
    setting = 'a',
    file = 'b',
    place = 'c',
    program = 'd',
    listing = 'e',
    host_search = 'f'
  };

  std::map<std::pair<Kind, std::string>, std::string> entries_;
};

} // namespace culens
