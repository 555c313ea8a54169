#include "analyzer/slicing/successors.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

/// How many of the parts between commas differ.
int distanceBetween(std::string_view left, std::string_view right) {
  const std::vector<std::string_view> own = split(left, ',');
  const std::vector<std::string_view> other = split(right, ',');
  int distance = 0;
  for (std::size_t index = 0; index < std::max(own.size(), other.size()); ++index)
    distance += index < std::min(own.size(), other.size()) && own[index] == other[index] ? 0 : 1;
  return distance;
}

std::set<std::string_view> namesOf(const std::vector<ReadableName>& kernels) {
  std::set<std::string_view> names;
  for (const ReadableName& kernel : kernels)
    names.insert(kernel.full);
  return names;
}

} // namespace

std::vector<Successor> findSuccessors(const std::vector<ReadableName>& before,
                                      const std::vector<ReadableName>& now) {
  const std::set<std::string_view> earlier = namesOf(before);
  const std::set<std::string_view> present = namesOf(now);
  std::set<std::string_view> replaced;
  std::vector<Successor> successors;
  for (const ReadableName& kernel : now) {
    if (earlier.contains(kernel.full) || !isInstantiation(kernel) || before.empty())
      continue;
    const auto is_vacant = [&](const ReadableName& old) {
      return !present.contains(old.full) && !replaced.contains(old.full);
    };
    const ReadableName& nearest = *std::ranges::min_element(before, {}, [&](const ReadableName& old) {
      return std::tuple(old.family != kernel.family, !is_vacant(old), replaced.contains(old.full),
                        distanceBetween(old.full, kernel.full));
    });
    if (nearest.family != kernel.family)
      continue;
    successors.push_back({kernel, nearest.full, is_vacant(nearest)});
    if (successors.back().replaces)
      replaced.insert(nearest.full);
  }
  return successors;
}

} // namespace culens
