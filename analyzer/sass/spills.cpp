#include "analyzer/sass/spills.h"

#include "analyzer/support/text.h"

#include <set>

namespace culens::sass {
namespace {

constexpr int stack_pointer = 1;

/// Whether a PTX load or store may itself address local memory. A generic one may, and so may the passing of a
/// large argument.
bool mayAddressLocal(std::string_view opcode) {
  return !contains(opcode, ".global") && !contains(opcode, ".shared") && !contains(opcode, ".const") &&
         !contains(opcode, ".param");
}

} // namespace

void markSpills(Code& code, const std::vector<culens::Instruction>& ptx) {
  std::set<std::pair<int, SpillRole>> asked_for;
  for (const culens::Instruction& instruction : ptx) {
    if (instruction.opcode.starts_with("st.") && mayAddressLocal(instruction.opcode))
      asked_for.emplace(instruction.ptx_line, SpillRole::store);
    if (instruction.opcode.starts_with("ld.") && mayAddressLocal(instruction.opcode))
      asked_for.emplace(instruction.ptx_line, SpillRole::load);
  }
  for (Instruction& instruction : code.instructions) {
    if (instruction.op != Op::stl && instruction.op != Op::ldl)
      continue;
    const SpillRole role = instruction.op == Op::stl ? SpillRole::store : SpillRole::load;
    // A spill slot is at a fixed place in the frame.
    const Operand* address = instruction.first(Operand::Kind::memory);
    if (address != nullptr && address->index == stack_pointer && address->uniform_index == zero_register &&
        !asked_for.contains({instruction.ptx_line, role}))
      instruction.spill = role;
  }
}

} // namespace culens::sass
