#include "analyzer/sass/summaries.h"

#include <algorithm>

namespace culens::sass {
namespace {

std::vector<MixEntry> mostFirst(const std::map<std::string, int>& counts) {
  std::vector<MixEntry> mix;
  mix.reserve(counts.size());
  for (const auto& [name, count] : counts)
    mix.push_back({name, count});
  std::ranges::stable_sort(mix, std::greater(), &MixEntry::instructions);
  return mix;
}

std::string nameWithWidth(const Instruction& instruction) {
  const int bytes = instruction.accessBytes();
  return std::string(instruction.name()) + (bytes == 0 || bytes == 4 ? "" : "." + std::to_string(bytes * 8));
}

} // namespace

std::vector<culens::Instruction> listingOf(const Code& code) {
  std::vector<culens::Instruction> rows;
  rows.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions)
    rows.push_back({.text = instruction.text,
                    .opcode = instruction.opcode,
                    .function = code.functions[instruction.function].name,
                    .ptx_line = instruction.ptx_line,
                    .address = instruction.address,
                    .origin = code.originOf(instruction),
                    .loop_depth = code.loopDepth(static_cast<int>(rows.size())),
                    .spill = instruction.spill,
                    .live_registers = instruction.live_registers});
  return rows;
}

std::vector<MixEntry> instructionMix(const Code& code) {
  std::map<std::string, int> counts;
  for (const Instruction& instruction : code.instructions)
    ++counts[std::string(nameOf(instruction.category))];
  return mostFirst(counts);
}

std::vector<LoopMix> loopMixes(const Code& code) {
  std::vector<LoopMix> mixes;
  for (const Loop& loop : code.loops) {
    const Block& header = code.blocks[loop.header];
    LoopMix mix{.depth = loop.depth, .first = header.first};
    std::map<std::string, int> counts;
    for (const int index : loop.blocks) {
      const Block& block = code.blocks[index];
      if (std::ranges::count(block.successors, loop.header) > 0)
        mix.last = block.end - 1;
      if (block.loop != header.loop) {
        mix.innermost = false;
        continue;
      }
      mix.instructions += block.end - block.first;
      for (int at = block.first; at < block.end; ++at)
        ++counts[nameWithWidth(code.instructions[at])];
    }
    mix.mix = mostFirst(counts);
    mixes.push_back(std::move(mix));
  }
  std::ranges::sort(mixes, {}, &LoopMix::first);
  return mixes;
}

} // namespace culens::sass
