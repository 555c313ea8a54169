#include "analyzer/extract/kernel_code.h"

#include "analyzer/formats/sass.h"
#include "analyzer/support/error.h"

#include <algorithm>
#include <future>

namespace culens {
namespace {

/// A listing with line information is some 40 times its code, and is held in memory.
constexpr std::int64_t code_bytes_per_batch = 1 << 20;

} // namespace

std::vector<std::string_view> Disassembler::sectionsOf(const PtxFunction& kernel) const {
  std::vector<std::string_view> sections;
  for (const PtxFunction* function : reachableFunctions(module_, kernel))
    if (cubin_.functions.contains(function->name))
      sections.push_back(function->name);
  return sections;
}

std::string Disassembler::listingOf(const std::vector<const PtxFunction*>& kernels, SassDetail detail) const {
  std::set<std::int64_t> symbols;
  for (const PtxFunction* kernel : kernels)
    for (const std::string_view name : sectionsOf(*kernel))
      symbols.insert(cubin_.functions.find(name)->second.symbol_index);
  return symbols.empty() ? ""
                         : disassemble(nvdisasm_, cubin_file_, {symbols.begin(), symbols.end()}, detail, limits_);
}

std::vector<Instruction> Disassembler::instructionsOf(const PtxFunction& kernel, const Sections& sections) const {
  std::vector<Instruction> sass;
  for (const std::string_view name : sectionsOf(kernel))
    if (const auto section = sections.find(name); section != sections.end())
      std::ranges::move(parseSass(section->second), std::back_inserter(sass));
  return sass;
}

void Disassembler::forEach(const std::vector<const PtxFunction*>& kernels, const Receiver& receive) {
  for (auto next = kernels.begin(); next != kernels.end();) {
    std::vector<const PtxFunction*> batch;
    for (std::int64_t bytes = 0; next != kernels.end() && bytes < code_bytes_per_batch; ++next) {
      batch.push_back(*next);
      if (const auto code = cubin_.functions.find((*next)->name); code != cubin_.functions.end())
        bytes += code->second.code_bytes;
    }
    const std::string listing = listingOf(batch, SassDetail::lines);
    const Sections sections = splitSassSections(listing);
    for (const PtxFunction* kernel : batch) {
      std::vector<Instruction> sass = instructionsOf(*kernel, sections);
      namer_.rename(sass);
      markSpills(sass, listPtx(module_, *kernel));
      receive(*kernel, std::move(sass));
    }
  }
}

std::vector<Instruction> Disassembler::withLiveRegisters(const PtxFunction& kernel) {
  // The two kinds of listing take a start of nvdisasm each.
  auto counting = std::async(std::launch::async, [&]() -> std::vector<Instruction> {
    try {
      return instructionsOf(kernel, splitSassSections(listingOf({&kernel}, SassDetail::live_registers)));
    } catch (const Error&) {
      return {}; // Its data-flow analysis gives up on some code, which it can still list.
    }
  });
  std::vector<Instruction> sass;
  forEach({&kernel}, [&](const PtxFunction&, std::vector<Instruction> listed) { sass = std::move(listed); });
  const std::vector<Instruction> counted = counting.get();
  if (std::ranges::equal(sass, counted, {}, &Instruction::address, &Instruction::address))
    for (std::size_t index = 0; index < sass.size(); ++index)
      sass[index].live_registers = counted[index].live_registers;
  return sass;
}

} // namespace culens
