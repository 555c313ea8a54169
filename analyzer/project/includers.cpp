#include "analyzer/project/includers.h"

#include "analyzer/formats/preprocessed.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace culens {
namespace {

/// System folders are left out: the user's headers are not reached through them, and they are most of the reading.
std::vector<std::string> searchFolders(const CompileCommand& command) {
  std::vector<std::string> folders;
  try {
    for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options)
      if (option.name == "--include-path")
        for (const std::string_view folder : split(option.value, ','))
          folders.push_back(command.directory / folder);
  } catch (const Error&) {
    return {}; // The unit reports this when it is compiled.
  }
  return folders;
}

class IncludeGraph {
public:
  /// How many #include lines lead from the unit to the header.
  std::optional<int> distance(const CompileCommand& command, const std::string& header) {
    const std::vector<std::string> folders = searchFolders(command);
    Edges& edges = edges_[folders];
    std::vector<std::string> layer{command.file};
    std::unordered_set<std::string_view> seen;
    for (int depth = 1; !layer.empty(); ++depth)
      for (const std::string& file : std::exchange(layer, {})) {
        const auto [entry, is_new] = edges.try_emplace(file);
        if (is_new)
          entry->second = includedBy(file, folders);
        for (const std::string& included : entry->second) {
          if (included == header)
            return depth;
          if (seen.insert(included).second)
            layer.push_back(included);
        }
      }
    return std::nullopt;
  }

private:
  using Edges = std::unordered_map<std::string, std::vector<std::string>>;

  std::vector<std::string> includedBy(const fs::path& file, const std::vector<std::string>& folders) {
    std::vector<std::string> included;
    for (const HeaderName& header : namesIn(file)) {
      std::string found = header.quoted ? resolved(file.parent_path(), header.name) : "";
      for (auto folder = folders.begin(); found.empty() && folder != folders.end(); ++folder)
        found = resolved(*folder, header.name);
      if (!found.empty())
        included.push_back(std::move(found));
    }
    return included;
  }

  const std::set<HeaderName>& namesIn(const fs::path& file) {
    const auto [entry, is_new] = names_.try_emplace(file);
    try {
      return is_new ? entry->second = namedHeaders(readFile(file)) : entry->second;
    } catch (const Error&) {
      return entry->second; // Such as a source that the build has yet to generate.
    }
  }

  /// Empty if there is no such file.
  const std::string& resolved(const fs::path& folder, const std::string& name) {
    const fs::path path = folder / name;
    const auto [entry, is_new] = paths_.try_emplace(path);
    if (is_new && isFile(path))
      entry->second = resolvePath(path, "/");
    return entry->second;
  }

  std::map<std::vector<std::string>, Edges> edges_; ///< By search path, which most units share.
  std::unordered_map<std::string, std::set<HeaderName>> names_;
  std::unordered_map<std::string, std::string> paths_;
};

} // namespace

std::vector<const UnitRequest*> includersOf(const fs::path& header, const std::vector<UnitRequest>& units) {
  IncludeGraph graph;
  std::vector<std::tuple<bool, int, const UnitRequest*>> ranked;
  for (const UnitRequest& unit : units)
    if (const auto distance = graph.distance(unit.command, header))
      ranked.emplace_back(unit.command.file.stem() != header.stem(), *distance, &unit);
  std::ranges::sort(ranked);
  std::vector<const UnitRequest*> includers;
  includers.reserve(ranked.size());
  for (const auto& entry : ranked)
    includers.push_back(std::get<const UnitRequest*>(entry));
  return includers;
}

} // namespace culens
