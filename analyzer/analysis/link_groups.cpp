#include "analyzer/analysis/link_groups.h"

#include "analyzer/formats/names.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_plan.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

using Definers = std::map<std::string_view, std::vector<std::size_t>>;

bool definesTwice(const std::vector<LinkInput>& inputs, const std::vector<std::size_t>& members) {
  std::set<std::string_view> strong;
  for (const std::size_t member : members)
    for (const std::string& symbol : inputs[member].symbols.defined)
      if (!inputs[member].symbols.weak.contains(symbol) && !strong.insert(symbol).second)
        return true;
  return false;
}

/// A symbol that nothing here defines is left to nvlink: it may be the device runtime's, or a library's.
Link withProviders(const std::vector<LinkInput>& inputs, const Definers& definers, std::vector<std::size_t> all) {
  Link link{.members = all};
  std::set<std::size_t> taken(all.begin(), all.end());
  for (std::size_t next = 0; next < all.size(); ++next)
    for (const std::string& symbol : inputs[all[next]].symbols.needed) {
      const auto found = definers.find(symbol);
      if (found == definers.end() ||
          std::ranges::any_of(found->second, [&](std::size_t input) { return taken.contains(input); }))
        continue;
      std::vector<std::size_t> choices = found->second;
      std::erase_if(choices, [&](std::size_t input) { return inputs[input].symbols.weak.contains(symbol); });
      if (choices.size() > 1) {
        link.problem =
            fmt::format("both {} and {} define {}; name the one to link with in a [[link]] of culens.toml",
                        inputs[choices[0]].unit, inputs[choices[1]].unit, readableName(symbol).full);
        return link;
      }
      const std::size_t provider = choices.empty() ? found->second.front() : choices.front();
      taken.insert(provider);
      all.push_back(provider);
      link.providers.push_back(provider);
    }
  return link;
}

} // namespace

LinkGroup linkGroupOf(const UnitRequest& unit, const Settings& settings) {
  for (const ConfiguredLink& link : settings.links)
    if (std::ranges::any_of(link.files,
                            [&](const std::string& pattern) { return matchesWildcard(pattern, unit.name.file); }))
      return {fmt::format("link {}", &link - settings.links.data()), &link};
  const OptionalText output = argumentValue(unit.command.arguments, "-o");
  if (!output)
    return {"files"};
  fs::path target;
  for (const fs::path& part : (unit.command.directory / *output).lexically_normal().parent_path()) {
    target /= part;
    if ((part.extension() == ".dir" && target.parent_path().filename() == "CMakeFiles") ||
        part.extension() == ".p")
      return {target};
  }
  return {unit.name.display()};
}

std::vector<Link> planLinks(const std::vector<LinkInput>& inputs) {
  Definers definers;
  std::map<std::string_view, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    groups[inputs[index].group.name].push_back(index);
    for (const std::string& symbol : inputs[index].symbols.defined)
      definers[symbol].push_back(index);
  }
  std::vector<Link> links;
  for (const auto& [name, members] : groups) {
    if (inputs[members.front()].group.configured != nullptr)
      links.push_back({members});
    else if (!definesTwice(inputs, members))
      links.push_back(withProviders(inputs, definers, members));
    else
      for (const std::size_t member : members)
        links.push_back(withProviders(inputs, definers, {member}));
  }
  return links;
}

} // namespace culens
