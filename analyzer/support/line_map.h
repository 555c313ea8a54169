#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace culens {

/// Lines as compilers and editors count them: ended by LF, CRLF or CR. There is always at least one.
[[nodiscard]] std::vector<std::string_view> sourceLines(std::string_view text);
/// Whether two texts differ at most in their line endings, a byte order mark and the last line's ending.
[[nodiscard]] bool sameSource(std::string_view left, std::string_view right);

/// Where the lines of one text are in a later one. An edited line stays itself. Lines start at 1.
class LineMap {
public:
  LineMap(std::string_view before, std::string_view after);

  /// For a line that was deleted, the line that now follows its place.
  [[nodiscard]] int forward(int line) const;
  [[nodiscard]] bool survives(int line) const;
  /// Absent for a line that was inserted.
  [[nodiscard]] std::optional<int> backward(int line) const;

private:
  /// So many lines that correspond one to one, from these offsets on.
  struct Stretch {
    int before = 0;
    int after = 0;
    int lines = 0;
  };
  using Lines = std::vector<std::string_view>;

  [[nodiscard]] static std::vector<Stretch> equalStretches(const Lines& before, const Lines& after);
  [[nodiscard]] const Stretch& stretchAt(int offset, int Stretch::* side) const;

  std::vector<Stretch> stretches_;
  int last_line_ = 1;
};

} // namespace culens
