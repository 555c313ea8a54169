#pragma once

// Which link of an instruction's inlining chain is the user's line.

#include "analyzer/model/listing.h"

#include <functional>
#include <string_view>

namespace culens {

/// Whether a file is the user's own, as opposed to a toolkit or system header.
using IsUserFile = std::function<bool(const std::string&)>;

/// Whether the file is of another package than `home`. To the compiler, a library that is included with -I is the
/// user's. It gives itself away by lying outside the project, under a folder such as `third_party`, or under an
/// `include` folder of its own.
[[nodiscard]] bool isOfAnotherPackage(std::string_view file, std::string_view home);

/// The innermost link that is in the project's own files, or else in the outermost link's package, or else in any
/// file of the user's. Null if there is none.
[[nodiscard]] const SourceLine* userLineOf(const std::vector<SourceLine>& origin, const IsUserFile& is_user_file);

/// Says which line each instruction of one kernel counts for.
class LineFolding {
public:
  /// With `unfold` it is the innermost, whoever wrote it.
  LineFolding(const Kernel& kernel, IsUserFile is_user_file, bool unfold = false);

  /// All of a library's kernel counts for the line that uses it, but for the user's functors. Null for an
  /// instruction that has no line.
  [[nodiscard]] const SourceLine* lineOf(const std::vector<SourceLine>& origin) const;

private:
  [[nodiscard]] bool isUsersBesideLibrary(const std::string& file) const;

  IsUserFile is_user_file_;
  bool unfold_;
  std::optional<SourceLine> use_;
  std::string definition_;
};

} // namespace culens
