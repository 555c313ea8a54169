#pragma once

// A kernel's figures can depend on other kernels of its unit. These ties were found by experiment with cicc and
// ptxas, and all of them can be read from the unit's PTX:
//
// - A kernel without launch bounds is optimized for a register target that the last kernel with bounds has left
//   behind in cicc. That kernel is its leader. The target depends on the leader's code, not only on its bounds.
// - cicc fits a function that it does not inline to all of its calls, for example by folding a constant argument.
// - A shared array that one kernel uses becomes that kernel's own. One that several use is laid out for all.
// - Dynamic shared memory in any kernel pads the static shared memory of every kernel to its alignment.

#include "analyzer/formats/names.h"
#include "analyzer/model/facts.h"

#include <set>

namespace culens {

[[nodiscard]] bool isInstantiation(const ReadableName& kernel);

struct TiedKernel {
  ReadableName name;
  std::string symbol;
  bool bounded = false;               ///< It has `__launch_bounds__`.
  std::int64_t dynamic_alignment = 0; ///< Of the dynamic shared memory that it uses.
  std::set<std::string> callees;      ///< Those that cicc fits to their calls.
  std::set<std::string> arrays;       ///< Its static shared arrays.

  [[nodiscard]] bool isTiedLike(const TiedKernel& other) const;
};

/// What to compile in order to get the figures that some kernels have in their unit.
struct SliceOrder {
  struct Member {
    ReadableName name;
    bool leads_only = false; ///< cicc has to see it, but ptxas does not.
  };
  std::vector<Member> kernels; ///< In the order in which cicc has to compile them.
  std::int64_t dynamic_alignment = 0;

  /// Whether a slice for this order also serves the other.
  [[nodiscard]] bool covers(const SliceOrder& other) const;
};

class KernelTies {
public:
  KernelTies() = default;
  KernelTies(std::string_view ptx, bool relocatable);

  [[nodiscard]] const std::vector<TiedKernel>& kernels() const { return kernels_; }
  /// By its name, or else by its name without parameters, which an edit may have changed. Null if it is not there.
  [[nodiscard]] const TiedKernel* find(std::string_view name) const;
  [[nodiscard]] std::int64_t dynamicAlignment() const;

  /// The wanted kernels and all that they are tied to. One that the module lacks comes last.
  [[nodiscard]] SliceOrder orderFor(const std::vector<ReadableName>& wanted) const;

  /// Takes what a newer compile shows of a kernel. False if that is nothing new.
  bool learn(const TiedKernel& newer);
  /// Puts other instantiations in the place of one.
  void replace(std::string_view name, const std::vector<ReadableName>& successors);

  /// Why the wanted kernels may have other figures in this unit than in the slice.
  [[nodiscard]] OptionalText doubtAbout(const KernelTies& slice, const std::vector<ReadableName>& wanted) const;

private:
  /// Null if the kernel has bounds of its own, or no kernel before it has.
  [[nodiscard]] const TiedKernel* leaderOf(const TiedKernel& kernel) const;

  std::vector<TiedKernel> kernels_; ///< In the order in which cicc compiled them.
  std::set<std::string> callees_;
  /// Callees and arrays that something other than a kernel uses: a table of pointers, or an exported function.
  std::set<std::string> used_outside_;
  bool calls_through_pointer_ = false;
};

/// No less than the alignment of the dynamic shared memory in the module that this text will give.
[[nodiscard]] std::int64_t dynamicAlignmentBound(std::string_view preprocessed);

} // namespace culens
