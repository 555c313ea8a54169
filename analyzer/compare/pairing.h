#pragma once

// Finds each kernel of the base in the head: by identity, then by the parts of its name, then by its code.

#include "analyzer/compare/code_source.h"
#include "analyzer/compare/comparison.h"

namespace culens {

/// One kernel of one unit, on all its architectures.
struct PairedKernel {
  /// `same_name`: its unit did not compile or finish, so it may well be there still. `new_units`: its unit is not
  /// in the other run, which is a move only if it turns up in a unit that is not in this one.
  enum class Reach : std::uint8_t { anywhere, new_units, same_name };

  std::vector<const KernelResult*> results;
  Reach reach = Reach::anywhere;
  bool in_new_unit = false;
  const PairedKernel* partner = nullptr;
  Pairing pairing;

  [[nodiscard]] const Kernel& kernel() const { return *results.front()->kernel; }
  [[nodiscard]] const Unit& unit() const { return *results.front()->unit; }
};

/// Those with a result for `arch`, if that is given.
[[nodiscard]] std::vector<PairedKernel> kernelsOf(const Assessment& assessment, const OptionalText& arch);

/// Fills in `partner` and `pairing` on both sides.
void pairKernels(std::vector<PairedKernel>& base, std::vector<PairedKernel>& head, CodeSource& base_code,
                 CodeSource& head_code);

} // namespace culens
