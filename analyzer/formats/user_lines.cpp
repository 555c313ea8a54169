#include "analyzer/formats/user_lines.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

constexpr auto folders_of_others =
    std::to_array<std::string_view>({"third_party", "third-party", "thirdparty", "3rdparty", "3rd_party",
                                     "external", "extern", "vendor", "deps", "_deps", "site-packages"});

/// The length of the folders that both paths start with.
std::size_t commonFolders(std::string_view file, std::string_view other) {
  const std::string_view common(file.begin(), std::ranges::mismatch(file, other).in1);
  return common.rfind('/') + 1;
}

} // namespace

bool isOfAnotherPackage(std::string_view file, std::string_view home) {
  if (file.starts_with('/') != home.starts_with('/'))
    return file.starts_with('/');
  std::string_view rest = file.substr(commonFolders(file, home));
  for (int depth = 0; contains(rest, "/"); ++depth, rest.remove_prefix(rest.find('/') + 1)) {
    const std::string folder = lowercase(rest.substr(0, rest.find('/')));
    if (std::ranges::count(folders_of_others, folder) > 0 || (depth > 0 && folder == "include"))
      return true;
  }
  return false;
}

const SourceLine* userLineOf(const std::vector<SourceLine>& origin, const IsUserFile& is_user_file) {
  if (origin.empty())
    return nullptr;
  const std::string_view outermost = origin.back().file;
  const std::string_view project = isOfAnotherPackage(outermost, "") ? "" : outermost;
  const SourceLine* best = nullptr;
  int best_distance = 3;
  for (const SourceLine& link : origin) {
    if (!is_user_file(link.file))
      continue;
    if (!isOfAnotherPackage(link.file, project))
      return &link;
    const int distance = isOfAnotherPackage(link.file, outermost) ? 2 : 1;
    if (distance < best_distance)
      std::tie(best, best_distance) = std::pair(&link, distance);
  }
  return best;
}

LineFolding::LineFolding(const Kernel& kernel, IsUserFile is_user_file, bool unfold)
    : is_user_file_(std::move(is_user_file)), unfold_(unfold), definition_(kernel.file.value_or("")) {
  if (kernel.use_file && kernel.use_line)
    use_ = {*kernel.use_file, static_cast<int>(*kernel.use_line)};
}

bool LineFolding::isUsersBesideLibrary(const std::string& file) const {
  const std::string& home = use_.value().file;
  return file == home || (file != definition_ && commonFolders(file, definition_) <= commonFolders(file, home) &&
                          !isOfAnotherPackage(file, home) && is_user_file_(file));
}

const SourceLine* LineFolding::lineOf(const std::vector<SourceLine>& origin) const {
  if (origin.empty() || unfold_)
    return origin.empty() ? nullptr : &origin.front();
  if (use_) {
    const auto own =
        std::ranges::find_if(origin, [&](const SourceLine& link) { return isUsersBesideLibrary(link.file); });
    return own != origin.end() ? &*own : &*use_;
  }
  const SourceLine* line = userLineOf(origin, is_user_file_);
  return line != nullptr ? line : &origin.back();
}

} // namespace culens
