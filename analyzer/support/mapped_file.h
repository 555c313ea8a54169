#pragma once

#include <filesystem>
#include <string_view>

namespace culens {

/// A file's bytes, of which only the parts that are read take memory.
class MappedFile {
public:
  /// Throws if it cannot be read. The message does not name the file.
  explicit MappedFile(const std::filesystem::path& file);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

  /// Gives that memory back. The bytes stay readable.
  void releasePages();

private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

} // namespace culens
