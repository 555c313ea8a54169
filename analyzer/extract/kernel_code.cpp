#include "analyzer/extract/kernel_code.h"

#include "analyzer/sass/summaries.h"
#include "analyzer/support/error.h"
#include "analyzer/toolchain/discovery.h"

#include <algorithm>
#include <future>

namespace culens {
namespace {

/// A listing with line information is some 40 times its code, and is held in memory.
constexpr std::size_t code_bytes_per_batch = 1 << 20;
/// To list this much takes about as long as to start nvdisasm once more.
constexpr std::size_t code_bytes_listed_whole = 128 << 10;

} // namespace

Disassembler disassemblerFor(const fs::path& compiler) {
  const std::optional<fs::path> program = findNvdisasm(compiler);
  if (!program)
    throw Error("nvdisasm is not installed; `culens doctor` says how to get it");
  return {*program};
}

CubinCode::CubinCode(std::string cubin, Disassembler disassembler, FileNamer namer)
    : cubin_(std::move(cubin)), images_(readKernelImages(cubin_)), disassembler_(std::move(disassembler)),
      namer_(std::move(namer)) {}

std::string CubinCode::text(std::span<const std::string_view> kernels, SassDetail detail) const {
  std::set<std::int64_t> symbols;
  for (const std::string_view kernel : kernels)
    for (const std::string_view section : sectionsReachedFrom(images_, kernel))
      symbols.insert(images_.at(section).symbol_index);
  if (symbols.empty() && !kernels.empty())
    return "";
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "kernels.cubin";
  writeFile(file, cubin_);
  return disassemble(disassembler_.program, file, {symbols.begin(), symbols.end()}, detail, disassembler_.limits);
}

std::shared_ptr<const std::string> CubinCode::sharedListing() const {
  std::size_t bytes = 0;
  for (const auto& entry : images_)
    bytes += entry.second.code.size();
  if (disassembler_.listings == nullptr || bytes == 0 || bytes > code_bytes_listed_whole)
    return nullptr;
  return disassembler_.listings->get(digestOf(cubin_), [&] { return text({}); });
}

sass::Code CubinCode::parse(std::string_view kernel,
                            const std::map<std::string_view, std::string_view>& listed) const {
  std::vector<std::string_view> sections;
  for (const std::string_view name : sectionsReachedFrom(images_, kernel))
    if (const auto section = listed.find(name); section != listed.end())
      sections.push_back(section->second);
  return sass::parseCode(sections);
}

void CubinCode::forEach(const std::vector<std::string_view>& kernels,
                        const std::function<void(std::size_t, sass::Code)>& receive) {
  for (std::size_t next = 0; next < kernels.size();) {
    std::size_t end = next;
    for (std::size_t bytes = 0; end < kernels.size() && bytes < code_bytes_per_batch; ++end)
      if (const auto image = images_.find(kernels[end]); image != images_.end())
        bytes += image->second.code.size();
    std::shared_ptr<const std::string> listing = sharedListing();
    if (!listing)
      listing = std::make_shared<const std::string>(text(std::span(kernels).subspan(next, end - next)));
    for (const auto listed = sass::splitSections(*listing); next < end; ++next) {
      sass::Code code = parse(kernels[next], listed);
      for (std::vector<SourceLine>& origin : code.origins)
        for (SourceLine& link : origin)
          link.file = namer_(link.file);
      receive(next, std::move(code));
    }
  }
}

sass::Code CubinCode::withLiveRegisters(std::string_view kernel) {
  // The two kinds of listing take a start of nvdisasm each.
  auto counting = std::async(std::launch::async, [&]() -> sass::Code {
    try {
      return parse(kernel, sass::splitSections(text({&kernel, 1}, SassDetail::live_registers)));
    } catch (const Error&) {
      return {}; // Its data-flow analysis gives up on some code, which it can still list.
    }
  });
  sass::Code code;
  forEach({kernel}, [&](std::size_t, sass::Code listed) { code = std::move(listed); });
  const std::vector<sass::Instruction> counted = counting.get().instructions;
  if (std::ranges::equal(code.instructions, counted, {}, &sass::Instruction::address, &sass::Instruction::address))
    for (std::size_t index = 0; index < counted.size(); ++index)
      code.instructions[index].live_registers = counted[index].live_registers;
  return code;
}

IsUserFile userFilesOf(const Unit& unit) {
  return [&sources = unit.facts->sources](const std::string& file) {
    // A binary has no list of them. The files under the project's root are those with a relative name.
    return sources.empty() ? !file.starts_with('/') : std::ranges::count(sources, file, &SourceFile::file) > 0;
  };
}

void completeOrigins(sass::Code& code, const std::vector<Instruction>& ptx) {
  std::map<int, const std::vector<SourceLine>*> chains;
  for (const Instruction& instruction : ptx)
    if (instruction.origin.size() > 1)
      chains[instruction.ptx_line] = &instruction.origin;
  std::map<std::vector<SourceLine>, int> added;
  for (sass::Instruction& instruction : code.instructions) {
    const auto chain = chains.find(instruction.ptx_line);
    const std::vector<SourceLine>& own = code.originOf(instruction);
    if (own.size() != 1 || chain == chains.end() || chain->second->front() != own.front())
      continue;
    const auto [entry, is_new] = added.try_emplace(*chain->second, static_cast<int>(code.origins.size()));
    if (is_new)
      code.origins.push_back(entry->first);
    instruction.origin = entry->second;
  }
}

std::vector<LoopSummary> summarizeLoops(const sass::Code& code, const LineFolding& folding) {
  std::vector<LoopSummary> loops;
  for (sass::LoopMix& mix : sass::loopMixes(code)) {
    const SourceLine* line = folding.lineOf(code.originOf(code.instructions[static_cast<std::size_t>(mix.last)]));
    loops.push_back({.file = line != nullptr ? OptionalText(line->file) : std::nullopt,
                     .line = line != nullptr ? Figure(line->line) : std::nullopt,
                     .address = code.instructions[static_cast<std::size_t>(mix.first)].address,
                     .depth = mix.depth,
                     .innermost = mix.innermost,
                     .instructions = mix.instructions,
                     .mix = std::move(mix.mix)});
  }
  return loops;
}

} // namespace culens
