#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"

#include <functional>

namespace culens {

using Code = std::vector<Instruction>;
using InstructionVisitor = std::function<void(std::string_view opcode, std::string_view text)>;

/// Where a comparison gets code from. This one has none, as for a report from another machine: kernels then pair
/// by names and figures, and their code is not classed. Questions about one target are best asked together.
class CodeSource {
public:
  virtual ~CodeSource() = default;

  /// Equal for equal bytes of machine code, callees included.
  [[nodiscard]] virtual OptionalText machineCodeDigest(const KernelResult& /*result*/) { return std::nullopt; }
  /// Empty if it is not at hand.
  [[nodiscard]] virtual Code ptx(const KernelResult& /*result*/) { return {}; }
  /// The instructions of `ptx`, in a fraction of the time that it takes to list them with their origins.
  virtual void visitPtx(const KernelResult& result, const InstructionVisitor& visit) {
    for (const Instruction& instruction : ptx(result))
      visit(instruction.opcode, instruction.text);
  }
  /// One for each result, empty if it is not at hand. They are all of one target.
  [[nodiscard]] virtual std::vector<Code> sass(const std::vector<const KernelResult*>& results) {
    return std::vector<Code>(results.size());
  }
  /// One of the user's files, as that unit compiled it.
  [[nodiscard]] virtual OptionalText source(const Unit& /*unit*/, const std::string& /*file*/) {
    return std::nullopt;
  }
};

} // namespace culens
