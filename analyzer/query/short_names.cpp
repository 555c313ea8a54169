#include "analyzer/query/short_names.h"

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/query/name_tree.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

namespace culens {
namespace {

constexpr std::size_t longest_plain_name = 40;
constexpr std::size_t id_letters = 6;
constexpr std::string_view more = "...";

/// A plain name stays as it is. The others keep only some of their template arguments.
enum class Form : std::uint8_t { plain, own_name, alias };

struct Named {
  const Kernel* kernel = nullptr;
  std::string_view base;
  Form form{};
};

/// The kernels of one name, on all targets and in all units.
struct Described : Named {
  NameNode tree;
  std::map<const char*, std::string> items; ///< By their places in the name.
  std::string short_name;
};
using Group = std::vector<Described*>;

/// The same argument of each kernel in a group. Null for a kernel that has fewer.
using Nodes = std::vector<const NameNode*>;

struct Difference {
  Nodes nodes;
  std::vector<std::string> items;
  double cost = 0;
};

std::size_t countDistinct(const std::vector<std::string>& texts) {
  return std::set<std::string_view>(texts.begin(), texts.end()).size();
}

/// The shortest form in which the arguments differ, if they do so in more than their own arguments.
std::optional<Difference> differenceOf(const Nodes& nodes, int depth) {
  for (const auto form : {&NameNode::brief, &NameNode::label, &NameNode::qualified}) {
    Difference difference{nodes};
    std::size_t longest = 0;
    for (const NameNode* node : nodes)
      longest = std::max(longest,
                         difference.items.emplace_back(node != nullptr ? node->itemFor(node->*form) : "").size());
    const std::size_t distinct = countDistinct(difference.items);
    if (distinct < 2 ||
        std::ranges::any_of(nodes, [&](const NameNode* node) { return node != nullptr && (node->*form).empty(); }))
      continue;
    // An outer argument means more to the reader than an inner one.
    constexpr double letters_per_level = 6;
    difference.cost =
        (static_cast<double>(longest) + (letters_per_level * depth)) / std::log2(static_cast<double>(distinct));
    return difference;
  }
  return std::nullopt;
}

/// Whether all are of one template, whose own arguments have names and may so say more in fewer letters.
bool haveNamedParts(const Nodes& nodes) {
  return std::ranges::all_of(nodes, [&](const NameNode* node) {
    return node->qualified == nodes.front()->qualified && contains(node->brief, "<") && !node->arguments.empty() &&
           node->arguments.front().key != node->key;
  });
}

std::optional<Difference> bestDifference(const Group& group) {
  constexpr int most_candidates = 64;
  std::deque<std::pair<Nodes, int>> pending(1);
  for (const Described* named : group)
    pending.front().first.push_back(&named->tree);
  std::optional<Difference> best;
  for (int candidates = 0; !pending.empty() && candidates < most_candidates; pending.pop_front()) {
    const auto& [parents, depth] = pending.front();
    const auto size_of = [](const NameNode* node) { return node->arguments.size(); };
    for (std::size_t index = 0; index < size_of(std::ranges::max(parents, {}, size_of)); ++index) {
      Nodes nodes;
      for (const NameNode* parent : parents)
        nodes.push_back(index < size_of(parent) ? &parent->arguments[index] : nullptr);
      if (std::ranges::all_of(nodes, [&](const NameNode* node) {
            return node != nullptr && nodes[0] != nullptr && node->whole == nodes[0]->whole;
          }))
        continue;
      std::optional<Difference> difference = differenceOf(nodes, depth);
      candidates += difference ? 1 : 0;
      if (std::ranges::count(nodes, nullptr) == 0 && (!difference || haveNamedParts(nodes)))
        pending.emplace_back(std::move(nodes), depth + 1);
      if (difference && (!best || difference->cost < best->cost))
        best = std::move(difference);
    }
  }
  return best;
}

/// Gives the kernels items until no two have the same, or nothing tells them apart.
void distinguish(Group whole) {
  for (std::vector<Group> pending{std::move(whole)}; !pending.empty();) {
    const Group group = std::move(pending.back());
    pending.pop_back();
    const std::optional<Difference> difference = group.size() > 1 ? bestDifference(group) : std::nullopt;
    std::map<std::string_view, Group> parts;
    for (std::size_t index = 0; difference && index < group.size(); ++index) {
      if (const NameNode* node = difference->nodes[index])
        group[index]->items[node->whole.data()] = difference->items[index];
      parts[difference->items[index]].push_back(group[index]);
    }
    for (auto& part : parts)
      pending.push_back(std::move(part.second));
  }
}

/// The variants of a JIT's kernel all have its plain name as their symbol.
bool isConfiguration(const Described* named) { return named->kernel->mangled == named->kernel->family; }

/// People compare configurations whole, so each keeps all the values in which any two differ.
void keepAllThatDiffer(const Group& group) {
  std::map<std::string_view, std::size_t> counts;
  for (const Described* named : group)
    for (const NameNode& argument : named->tree.arguments)
      ++counts[argument.whole];
  for (Described* named : group)
    for (const NameNode& argument : named->tree.arguments)
      if (counts[argument.whole] < group.size())
        named->items[argument.whole.data()] = argument.whole;
}

/// The family's name with ever more of its namespaces.
std::vector<std::string_view> endingsOf(std::string_view family) {
  std::vector<std::string_view> endings;
  for (std::size_t at = family.size(); at > 0 && (at = family.rfind("::", at - 1)) != std::string_view::npos;)
    endings.push_back(family.substr(at + 2));
  endings.push_back(family);
  return endings;
}

std::string nameFrom(const Described& named, bool base_is_whole) {
  std::vector<std::string> items;
  items.reserve(named.items.size() + 1);
  for (const auto& item : named.items)
    items.push_back(item.second);
  // Without the dots, values that have no names would read as the whole list.
  if (std::ranges::none_of(items, [](const std::string& item) { return contains(item, "="); }) &&
      (!items.empty() || (!base_is_whole && !named.tree.arguments.empty())))
    items.emplace(items.begin(), more);
  return std::string(named.base) + (items.empty() ? "" : "<" + join(items, ", ") + ">");
}

std::string_view withoutAnonymousNamespace(std::string_view name) {
  std::ignore = consumePrefix(name, "(anonymous namespace)::");
  return name;
}

std::string_view plainNameOf(const Kernel& kernel) {
  return withoutAnonymousNamespace(withoutParameters(kernel.name));
}

/// The compiler writes an enumerator as a number, which tells the reader nothing.
bool isHardToRead(const Kernel& kernel) {
  const OptionalText& names = kernel.template_arguments;
  return plainNameOf(kernel).size() > longest_plain_name || (names && contains(*names, ";("));
}

/// Nothing differs in a template's only instantiation, but a few plain values are still worth showing.
void keepPlainArguments(Described& named) {
  std::size_t letters = 0;
  for (const NameNode& argument : named.tree.arguments)
    letters += argument.arguments.empty() ? argument.itemFor(argument.brief).size() + 2 : longest_plain_name + 1;
  if (letters <= longest_plain_name)
    for (const NameNode& argument : named.tree.arguments)
      named.items[argument.whole.data()] = argument.itemFor(argument.brief);
}

/// The kernels of one function or template.
struct Family {
  bool is_hard_to_read = false;
  std::string_view own_name; ///< With as many namespaces as tell it from the other families.
};

/// Finds the word that each kernel's short name starts with.
class Bases {
public:
  explicit Bases(const std::vector<KernelResult>& results) {
    for (const KernelResult& result : results) {
      const Kernel& kernel = *result.kernel;
      bool& is_hard = families_[kernel.family].is_hard_to_read;
      is_hard = is_hard || isHardToRead(kernel);
      if (kernel.alias && isHardToRead(kernel))
        alias_meanings_[*kernel.alias].insert(kernel.family);
    }
    std::unordered_map<std::string_view, int> ending_uses;
    for (const auto& [name, family] : families_) {
      for (const std::string_view ending : endingsOf(name))
        ++ending_uses[ending];
      // An alias beats another family's name only if that is as long-winded.
      if (!family.is_hard_to_read)
        alias_meanings_[name].insert(name);
    }
    for (auto& [name, family] : families_) {
      const std::vector<std::string_view> endings = endingsOf(name);
      family.own_name = *std::find_if(endings.begin(), endings.end() - 1, [&](std::string_view ending) {
        return ending_uses[ending] == 1 && !alias_meanings_.contains(ending);
      });
    }
  }

  [[nodiscard]] Named start(const Kernel& kernel) const {
    const Family& family = families_.at(kernel.family);
    if (!family.is_hard_to_read)
      return {&kernel, withoutAnonymousNamespace(kernel.family), Form::plain};
    if (kernel.alias && isHardToRead(kernel) && alias_meanings_.at(*kernel.alias).size() == 1)
      return {&kernel, *kernel.alias, *kernel.alias == family.own_name ? Form::own_name : Form::alias};
    return {&kernel, family.own_name, Form::own_name};
  }

private:
  std::unordered_map<std::string_view, Family> families_;
  std::unordered_map<std::string_view, std::set<std::string_view>> alias_meanings_; ///< The families of a word.
};

/// The kernels are of one family, and start with the same word.
void nameMembers(const Group& members) {
  const Form form = members.front()->form;
  const bool are_configurations = std::ranges::all_of(members, isConfiguration);
  if (form != Form::plain) {
    for (Described* member : members)
      member->tree = nameTreeOf(*member->kernel);
    are_configurations ? keepAllThatDiffer(members) : distinguish(members);
  }
  if (members.size() == 1 && form == Form::own_name && !are_configurations)
    keepPlainArguments(*members.front());
  for (Described* member : members)
    member->short_name = form == Form::plain ? std::string(plainNameOf(*member->kernel))
                                             : nameFrom(*member, form == Form::alias || are_configurations);
}

/// For kernels that start with the same word, as `ShortName::text` gives them.
std::vector<std::string> namesOfRelatives(const std::vector<Named>& relatives) {
  std::unordered_map<std::string_view, Described> by_name;
  std::map<std::string_view, Group> by_family;
  std::vector<const Described*> described;
  for (const Named& named : relatives) {
    const auto [entry, is_new] = by_name.try_emplace(named.kernel->name, Described{named});
    described.push_back(&entry->second);
    if (is_new)
      by_family[named.kernel->family].push_back(&entry->second);
  }
  std::unordered_map<std::string_view, int> uses;
  for (const auto& [family, members] : by_family) {
    nameMembers(members);
    for (const Described* member : members)
      ++uses[member->short_name];
  }
  std::vector<std::string> names(relatives.size());
  for (std::size_t position = 0; position < names.size(); ++position) {
    const Kernel& kernel = *relatives[position].kernel;
    const std::string& name = described[position]->short_name;
    if (uses[name] > 1)
      names[position] =
          kernel.name.size() <= longest_plain_name ? kernel.name : name + "#" + kernel.id.substr(0, id_letters);
    else if (name != withoutParameters(kernel.name))
      names[position] = name;
  }
  return names;
}

std::string squeezed(std::string_view text) { return replaceAll(text, " ", ""); }

bool hasItem(const NameNode& node, std::string_view key, std::string_view value) {
  return std::ranges::any_of(node.arguments, [&](const NameNode& argument) {
    const auto is_value = [&](const std::string& form) { return matchesWildcard(value, squeezed(form)); };
    return ((key.empty() || key == argument.key) &&
            (is_value(argument.brief) || is_value(argument.label) || is_value(argument.qualified) ||
             argument.qualified.ends_with(")" + std::string(value)))) ||
           hasItem(argument, key, value);
  });
}

} // namespace

void giveShortNames(std::vector<KernelResult>& kernels) {
  const Bases bases(kernels);
  std::unordered_map<std::string_view, std::pair<std::vector<Named>, std::vector<KernelResult*>>> by_base;
  for (KernelResult& result : kernels) {
    const Named named = bases.start(*result.kernel);
    auto& [relatives, results] = by_base[named.base];
    relatives.push_back(named);
    results.push_back(&result);
  }
  for (auto& [base, entry] : by_base) {
    const auto relatives = std::make_shared<const ShortName::Relatives>(ShortName::Relatives{
        std::string(base), std::async(std::launch::deferred, namesOfRelatives, std::move(entry.first))});
    for (std::size_t position = 0; KernelResult* result : entry.second)
      result->short_name = {relatives, position++};
  }
}

ShortNameIndex::ShortNameIndex(const std::vector<KernelResult>& kernels) {
  for (const KernelResult& result : kernels)
    names_.try_emplace(result.kernel->name, &result.short_name);
}

std::string ShortNameIndex::of(std::string_view name) const {
  const auto found = names_.find(name);
  return found != names_.end() && !found->second->text().empty() ? found->second->text()
                                                                 : std::string(withoutParameters(name));
}

std::string baseOfShortName(std::string_view name) {
  const std::string_view plain = withoutParameters(name.substr(0, name.rfind('#')));
  return std::string(plain.substr(0, plain.find('<')));
}

bool matchesShortName(std::string_view pattern, const Kernel& kernel) {
  const std::size_t mark = pattern.rfind('#');
  const bool has_id = mark != std::string_view::npos;
  if (has_id && !kernel.id.starts_with(pattern.substr(mark + 1)))
    return false;
  pattern = trim(pattern.substr(0, mark));
  const std::string_view base = trim(pattern.substr(0, pattern.find('<')));
  const bool is_alias = kernel.alias == base;
  if (!is_alias && (!kernel.family.ends_with(base) || std::ranges::count(endingsOf(kernel.family), base) == 0))
    return false;
  if (base == pattern || has_id)
    return true;
  // `gemm<float, 128>` is a whole list of arguments, and has to match as one.
  if (!pattern.ends_with('>') || !(contains(pattern, "=") || contains(pattern, more)))
    return false;
  const NameNode tree = nameTreeOf(kernel);
  const std::string list = squeezed(pattern.substr(pattern.find('<') + 1));
  return std::ranges::all_of(
      splitArguments(std::string_view(list).substr(0, list.size() - 1)), [&](std::string_view item) {
        const std::size_t equals = item.find('=');
        return item == more ||
               (equals == std::string_view::npos ? hasItem(tree, "", item)
                                                 : hasItem(tree, item.substr(0, equals), item.substr(equals + 1)));
      });
}

} // namespace culens
