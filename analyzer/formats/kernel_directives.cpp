#include "analyzer/formats/kernel_directives.h"

#include "analyzer/formats/listing.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

/// The numbers after a directive such as `.reqnctapercluster 2, 1, 1`.
std::vector<int> numbersAfter(std::string_view header, std::string_view directive) {
  std::vector<int> numbers;
  const std::size_t at = header.find(directive);
  header = at != std::string_view::npos ? header.substr(at + directive.size()) : "";
  for (Figure number = consumeInteger(header); number;
       number = consumePrefix(header, ",") ? consumeInteger(header) : std::nullopt)
    numbers.push_back(static_cast<int>(std::clamp<std::int64_t>(*number, 0, INT32_MAX)));
  return numbers;
}

bool mentionsSymbol(std::string_view code, std::string_view symbol) {
  for (std::size_t at = 0; (at = code.find(symbol, at + 1)) != std::string_view::npos;) {
    const std::string_view after = code.substr(at + symbol.size(), 1);
    if (contains(" \t,[(", code.substr(at - 1, 1)) && contains(";,+])", after))
      return true;
  }
  return false;
}

} // namespace

std::vector<std::string_view> dynamicSharedArrays(std::string_view ptx) {
  constexpr std::string_view declaration = ".extern .shared";
  std::vector<std::string_view> names;
  for (std::size_t at = 0; (at = ptx.find(declaration, at)) != std::string_view::npos; at += declaration.size())
    // With a size it is an array that another unit defines.
    if (std::string_view head = between(ptx.substr(at), declaration, ";"); head.ends_with("[]")) {
      head.remove_suffix(2);
      names.push_back(head.substr(head.find_last_of(" \t") + 1));
    }
  return names;
}

void readLaunchDirectives(const PtxModule& module, const PtxFunction& function,
                          const std::vector<std::string_view>& dynamic_arrays, Kernel& kernel) {
  if (function.text.empty())
    return;
  const std::string_view header = function.text.substr(0, function.body_offset);
  kernel.required_cluster = numbersAfter(header, ".reqnctapercluster");
  if (!kernel.required_cluster.empty())
    kernel.required_cluster.resize(Extent().size(), 1);
  if (const std::vector<int> most = numbersAfter(header, ".maxclusterrank"); !most.empty())
    kernel.max_cluster_blocks = most.front();

  std::set<int> counts;
  for (std::size_t at = 0; (at = function.text.find("setmaxnreg.", at + 1)) != std::string_view::npos;)
    for (const int count : numbersAfter(function.text.substr(at, function.text.find(';', at) - at), ".u32"))
      counts.insert(count);
  kernel.role_registers.assign(counts.begin(), counts.end());

  const auto uses_array = [&](const PtxFunction* code) {
    return std::ranges::any_of(dynamic_arrays,
                               [&](std::string_view array) { return mentionsSymbol(code->text, array); });
  };
  // Before the device link, a function of another unit may still use some.
  if (!dynamic_arrays.empty() &&
      (uses_array(&function) || std::ranges::any_of(reachableFunctions(module, function), uses_array)))
    kernel.uses_dynamic_shared = true;
  else if (!kernel.provisional || !contains(function.text, "call"))
    kernel.uses_dynamic_shared = false;
}

} // namespace culens
