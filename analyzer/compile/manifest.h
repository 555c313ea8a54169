#pragma once

// All that a unit's result depends on. Each entry can say in words that it changed, so every miss has a reason.

#include "analyzer/compile/file_states.h"

namespace culens {

class Manifest {
public:
  /// Something known before compiling, such as the flags. The settings alone make the cache key.
  void addSetting(std::string name, std::string value);
  /// A file's content. False if the file changed at or after `since`, when the compiler may have read other text.
  bool addFile(const fs::path& file, FileStates& states, FileStates::Time since);
  /// Whether a header is there: a new one can hide another of the same name.
  void addPresence(const fs::path& folder, const std::string& header);
  /// What `name` means in `folders` followed by PATH.
  void addProgram(const std::string& name, const std::string& folders);

  [[nodiscard]] Digest key() const;
  /// Why `earlier` was made for other settings than these.
  [[nodiscard]] OptionalText changedSetting(const Manifest& earlier) const;
  /// The first thing on disk that is not as it was.
  [[nodiscard]] OptionalText changedInput(FileStates& states, const fs::path& root) const;

  [[nodiscard]] std::string serialize() const;
  [[nodiscard]] static Manifest deserialize(std::string_view bytes);

private:
  enum class Kind : char { setting = 'a', file = 'b', presence = 'c', program = 'd' };

  std::map<std::pair<Kind, std::string>, std::string> entries_;
};

} // namespace culens
