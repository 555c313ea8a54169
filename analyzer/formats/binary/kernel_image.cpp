#include "analyzer/formats/binary/kernel_image.h"

#include "analyzer/formats/binary/elf_file.h"
#include "analyzer/formats/binary/nv_info.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace culens {
namespace {

void readParameters(std::string_view info, KernelImage& image) {
  std::map<std::int64_t, ParameterSlot> by_position;
  forEachAttribute(info, [&](const Attribute& attribute) {
    const auto kind = static_cast<InfoKind>(attribute.kind);
    const std::int64_t place = attribute.word(1).value_or(0);
    const std::int64_t size = attribute.word(2).value_or(0);
    if (kind == InfoKind::parameter_bank)
      image.parameter_base = place & 0xffff;
    else if (kind == InfoKind::parameter || kind == InfoKind::large_parameter)
      by_position[place & 0xffff] = {place >> 16, kind == InfoKind::parameter ? size >> 18 : size & 0xffff};
  });
  for (const auto& entry : by_position)
    image.parameters.push_back(entry.second);
}

/// The section is a list of pairs. A negative second number starts a part of it; in the first and the fourth part
/// both numbers are symbols, of a function and of one that it calls or refers to.
void readCallGraph(std::string_view graph, const std::vector<std::string_view>& symbols, KernelImages& images) {
  std::int32_t part = 0;
  for (; graph.size() >= 8; graph.remove_prefix(8)) {
    const std::uint32_t from = llvm::support::endian::read32le(graph.data());
    const std::uint32_t to = llvm::support::endian::read32le(graph.data() + 4);
    if (static_cast<std::int32_t>(to) < 0)
      part = static_cast<std::int32_t>(to);
    else if ((part == -1 || part == -4) && std::max(from, to) < symbols.size() && images.contains(symbols[from]) &&
             images.contains(symbols[to]))
      images[symbols[from]].callees.push_back(symbols[to]);
  }
}

/// The types between the last pair of parentheses of a readable name.
std::vector<std::string_view> parameterTypesOf(std::string_view name) {
  std::vector<std::string_view> types;
  if (!name.ends_with(')'))
    return types;
  int depth = 0;
  for (std::size_t end = name.size() - 1, at = end; at-- > 0 && depth >= 0;) {
    const std::string_view sign = name.substr(at, 1);
    depth += contains(")>]}", sign) ? 1 : contains("(<[{", sign) ? -1 : 0;
    if (depth < 0 || (depth == 0 && sign == ",")) {
      types.insert(types.begin(), trim(name.substr(at + 1, end - at - 1)));
      end = at;
    }
  }
  return types;
}

ValueKind kindOfType(std::string_view type) {
  // What follows the template arguments decides: `Span<float*>` is no pointer, and `Span<float>*` is one.
  const std::string_view outer = type.substr(type.rfind('>') + 1);
  if (contains(outer, "*") || contains(outer, "&"))
    return ValueKind::pointer;
  if (type == "bool")
    return ValueKind::boolean;
  if (type == "float" || type == "double")
    return ValueKind::floating;
  constexpr std::array<std::string_view, 6> words{"unsigned", "signed", "char", "short", "int", "long"};
  const auto is_integer_word = [&](std::string_view word) { return llvm::is_contained(words, word); };
  return !type.empty() && std::ranges::all_of(split(type, ' '), is_integer_word) ? ValueKind::integer
                                                                                 : ValueKind::opaque;
}

} // namespace

KernelImages readKernelImages(std::string_view cubin) {
  ElfFile file(cubin);
  std::map<std::string_view, const ElfFile::Section*> sections;
  KernelImages images;
  std::vector<std::string_view> symbols;
  for (const ElfFile::Section& section : file.sections()) {
    std::string_view name = file.nameOf(section);
    sections[name] = &section;
    if (consumePrefix(name, ".text."))
      images[name].code = file.contentsOf(section);
    if (section.sh_type != llvm::ELF::SHT_SYMTAB || !symbols.empty())
      continue;
    const llvm::StringRef names = valueOf(file.elf().getStringTableForSymtab(section));
    for (const auto& symbol : valueOf(file.elf().symbols(&section)))
      symbols.push_back(symbol.getType() == llvm::ELF::STT_FUNC ? file.nameOf(symbol, names) : "");
  }
  for (std::size_t index = 0; index < symbols.size(); ++index)
    if (const auto image = images.find(symbols[index]); image != images.end())
      image->second.symbol_index = static_cast<std::int64_t>(index);

  const auto has_entries = [&](const std::string& name) {
    return sections.contains(name) && sections.at(name)->sh_size > 0;
  };
  for (const auto& [name, section] : sections) {
    std::string_view owner = name;
    const bool is_info = consumePrefix(owner, ".nv.info.");
    const Figure bank = !is_info && consumePrefix(owner, ".nv.constant") ? consumeInteger(owner) : std::nullopt;
    const auto image = is_info || (bank && consumePrefix(owner, ".")) ? images.find(owner) : images.end();
    if (name == ".nv.callgraph")
      readCallGraph(file.contentsOf(*section), symbols, images);
    else if (image == images.end())
      continue;
    else if (is_info)
      readParameters(file.contentsOf(*section), image->second);
    else if (bank == 0) // All of it is the driver's if there are no parameters. Their attributes are read later.
      image->second.parameter_base = static_cast<std::int64_t>(section->sh_size & 0xffffU);
    else if (!has_entries(".rel" + std::string(name)) && !has_entries(".rela" + std::string(name)))
      image->second.constant_banks[static_cast<int>(*bank)] = file.contentsOf(*section);
  }
  return images;
}

std::vector<std::string_view> sectionsReachedFrom(const KernelImages& images, std::string_view kernel) {
  const auto own = images.find(kernel);
  if (own == images.end())
    return {};
  std::vector<std::string_view> reached{own->first};
  std::set<std::string_view> seen{own->first};
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (const std::string_view callee : images.at(reached[next]).callees)
      if (seen.insert(callee).second)
        reached.push_back(callee);
  // The order of the call graph follows that of the source, which a comparison is not to see.
  std::sort(reached.begin() + 1, reached.end());
  return reached;
}

std::vector<KernelArgument> numberedArguments(const KernelImage& image, std::string_view name) {
  const std::vector<std::string_view> types = parameterTypesOf(name);
  std::vector<KernelArgument> arguments;
  arguments.reserve(image.parameters.size());
  for (const ParameterSlot& slot : image.parameters) {
    const std::size_t position = arguments.size();
    arguments.push_back(
        {"arg" + std::to_string(position), slot.offset, slot.bytes,
         types.size() == image.parameters.size() ? kindOfType(types[position]) : ValueKind::opaque});
  }
  return arguments;
}

} // namespace culens
