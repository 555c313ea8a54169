#include "analyzer/trials/kernel_compile.h"

#include "analyzer/extract/harvest.h"
#include "analyzer/extract/kernel_ids.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/slicing/whole_rival.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace culens {
namespace {

std::vector<Kernel> definedIn(const SourceIndex& index, const UnitName& unit) {
  std::vector<Kernel> kernels;
  KernelIds ids(unit);
  for (const SourceKernel& kernel : index.kernels)
    if (const ReadableName name = readableName(kernel.mangled); kernel.defined) {
      Kernel& named = kernels.emplace_back(
          Kernel{.id = ids.next(name.full), .name = name.full, .mangled = kernel.mangled, .family = name.family});
      named.alias = kernel.alias;
      named.template_arguments = kernel.template_parameters;
    }
  return kernels;
}

/// Whether the array is declared in the body of the kernel, where no other can use it.
bool isOwnArray(std::string_view array, const TiedKernel& kernel) {
  const std::string own_name = kernel.name.family.substr(kernel.name.family.rfind(':') + 1);
  return array.starts_with("_ZZ") && contains(array, std::to_string(own_name.size()) + own_name);
}

class KernelCompile {
public:
  KernelCompile(Compilation& compilation, const UnitName& name, const KernelWish& wish)
      : compilation_(compilation), name_(name), wish_(wish) {}

  Unit run() {
    Unit unit{.name = name_};
    if (const KernelWish::Original* original = wish_.original)
      std::erase_if(compilation_.plan.targets, [&](const PlannedTarget& target) {
        return target.arch != original->arch || target.virtual_arch != original->virtual_arch;
      });
    if (compilation_.refused() || compilation_.plan.not_understood || !compilation_.traits().compiles_slices)
      compileAll();
    else if (!compileWanted())
      return unit;
    if (!files_)
      files_.emplace(compilation_);
    harvest(compilation_, *files_, unit);
    if (index_)
      addSourceFacts(*index_, *files_, unit.facts.edit());
    for (Target& target : unit.facts.edit().targets)
      if (target.status == TargetStatus::measured && sliced_.contains({target.arch, target.virtual_arch}))
        target.note = slice_not_checked;
    keepWanted(unit);
    return unit;
  }

private:
  void compileAll() {
    if (compilation_.traits().takes_ptx && wish_.original != nullptr) {
      for (const PlannedTarget& target : compilation_.plan.targets) {
        if (wish_.edit)
          writeFile(target.ptx.value_or(""), wish_.edit(readFile(target.ptx.value_or(""))));
        compilation_.run(target.ptx_step);
      }
      return;
    }
    const bool readable = compilation_.plan.firstStep(Phase::preprocess) != nullptr;
    compilation_.runAll();
    if (readable)
      index_ = indexUnit(compilation_);
  }

  /// Null if the preprocessor failed. The caller may have put its product there already.
  const std::string* textFor(const PlannedTarget& target) {
    const int index = preprocessIndexOf(compilation_.plan, target);
    if (compilation_.result(index).status == Status::skipped)
      compilation_.run(index);
    if (compilation_.result(index).status == Status::ok && !texts_.contains(index)) {
      std::string text = readFile(compilation_.plan.step(index).product.value_or(""));
      texts_[index] = wish_.edit ? wish_.edit(text) : std::move(text);
    }
    return texts_.contains(index) ? &texts_[index] : nullptr;
  }

  /// False if the unit has none of them.
  bool compileWanted() {
    const std::vector<PlannedTarget>& targets = compilation_.plan.targets;
    if (targets.empty())
      return false;
    const std::string* first = textFor(targets.front());
    if (first == nullptr)
      return true;
    if (!contains(*first, wish_.word))
      return false;
    for (const PlannedTarget& target : targets)
      if (std::ssize(rivals_) < wish_.spare_jobs && target.ptxas && !target.lto && textFor(target) != nullptr)
        rivals_.try_emplace(&target, compilation_, target, *textFor(target));
    if (!findWanted())
      return false;

    for (const PlannedTarget& target : targets)
      textFor(target);
    files_.emplace(compilation_);
    for (const PlannedTarget& target : targets)
      if (const std::string* text = textFor(target))
        compileTarget(target, *text);
    return true;
  }

  bool findWanted() {
    if (!wish_.narrow) {
      wanted_ = {wish_.original->name};
      return true;
    }
    // Only the host's code tells which instantiations there are.
    index_ = indexUnit(compilation_);
    defined_ = definedIn(*index_, name_);
    std::vector<Kernel> kernels = index_->problem ? std::vector<Kernel>() : defined_;
    wish_.narrow(kernels);
    for (const Kernel& kernel : kernels)
      wanted_.push_back({kernel.name, kernel.family});
    return !wanted_.empty() || index_->problem;
  }

  void compileTarget(const PlannedTarget& target, const std::string& text) {
    const auto rival = rivals_.extract(&target);
    const ProcessLimits limits = compilation_.context.limits();
    if (!wish_.whole_unit && !wanted_.empty() && !(rival && rival.mapped().hasEnded())) {
      slicer_.update(text);
      SliceCompiler compiler(compilation_, target, overloaded_, rival ? rival.mapped().limits() : limits);
      if ((wish_.original != nullptr ? sliceByTies(compiler) : sliceUnaided(compiler, target, text)) &&
          !(rival && rival.mapped().hasEnded())) {
        sliced_.emplace(target.arch, target.virtual_arch);
        return;
      }
    }
    SliceCompiler compiler(compilation_, target, overloaded_, limits);
    if (rival ? compiler.adoptTranslation(rival.mapped().finish()) : !compiler.translateWhole(text))
      compiler.assemble(wanted_);
  }

  /// False if the whole unit has to be compiled. An error of ptxas would be the same there.
  bool sliceByTies(SliceCompiler& compiler) {
    KernelTies ties = wish_.original->ties;
    ties.replace(wish_.original->name.full, wanted_);
    const auto is_gone = [&](const SliceOrder::Member& member) {
      return index_ && std::ranges::count(defined_, member.name.full, &Kernel::name) == 0;
    };
    if (llvm::any_of(ties.orderFor(wanted_).kernels, is_gone) || compiler.translateTied(slicer_, ties, wanted_))
      return false;
    compiler.assemble(wanted_);
    return true;
  }

  /// With no whole compile to tell the ties, a slice serves only where the source rules them out.
  bool sliceUnaided(SliceCompiler& compiler, const PlannedTarget& target, std::string_view text) {
    const std::optional<SliceOrder> order = orderFromSource();
    if (!order || compiler.translate(slicer_, *order) || !target.makes_ptx)
      return false;
    const KernelTies& ties = compiler.ties();
    const bool has_all = llvm::all_of(defined_, [&](const Kernel& kernel) { return ties.find(kernel.name); });
    const auto may_be_tied = [&](const ReadableName& name) {
      const TiedKernel* kernel = ties.find(name.full);
      return kernel == nullptr || !kernel->callees.empty() ||
             (!has_all &&
              !llvm::all_of(kernel->arrays, [&](const auto& array) { return isOwnArray(array, *kernel); }));
    };
    if (ties.doubtAbout(ties, wanted_) || llvm::any_of(wanted_, may_be_tied))
      return false;
    return compiler.assemble(wanted_) || has_all || !mayLackPadding(target, text);
  }

  /// The wanted kernels, and all that may lead them. Absent if the order of those cannot be told: that of
  /// instantiations depends on host code, which a slice lacks.
  [[nodiscard]] std::optional<SliceOrder> orderFromSource() const {
    const auto is_bounded = [&](const std::string& family) {
      return slicer_.hasLaunchBounds(family.substr(family.rfind(':') + 1));
    };
    SliceOrder order;
    for (const ReadableName& name : wanted_)
      order.kernels.push_back({name});
    if (llvm::all_of(wanted_, [&](const ReadableName& name) { return is_bounded(name.family); }) ||
        llvm::none_of(defined_, [&](const Kernel& kernel) { return is_bounded(kernel.family); }))
      return order;
    for (const Kernel& kernel : defined_)
      if (is_bounded(kernel.family) && std::ranges::count(wanted_, kernel.name, &ReadableName::full) == 0)
        order.kernels.push_back({{kernel.name, kernel.family}, true});
    const bool is_told = llvm::none_of(
        order.kernels, [](const SliceOrder::Member& member) { return isInstantiation(member.name); });
    return is_told ? std::optional(order) : std::nullopt;
  }

  /// Only a whole compile tells whether the unit pads static shared memory.
  [[nodiscard]] bool mayLackPadding(const PlannedTarget& target, std::string_view text) const {
    const std::int64_t alignment = target.ptxas && !target.relocatable ? dynamicAlignmentBound(text) : 0;
    return alignment > 0 && std::ranges::any_of(parsePtxasLog(compilation_.result(*target.ptxas).log).kernels,
                                                [&](const PtxasKernel& kernel) {
                                                  return kernel.shared_bytes.value_or(0) % alignment != 0;
                                                });
  }

  /// Sorts out what a slice brings along, such as overloads, or what else the whole unit has.
  void keepWanted(Unit& unit) const {
    UnitFacts& facts = unit.facts.edit();
    if (wish_.narrow)
      wish_.narrow(facts.kernels);
    else
      std::erase_if(facts.kernels, [&](const Kernel& kernel) { return kernel.name != wish_.original->name.full; });
    const auto lacks = [&](const auto& value, std::string Kernel::* key) {
      return std::ranges::none_of(facts.kernels, [&](const Kernel& kernel) { return kernel.*key == value; });
    };
    std::erase_if(facts.functions,
                  [&](const DeviceFunction& callee) { return lacks(callee.kernel, &Kernel::id); });
    std::erase_if(facts.evidence, [&](const Evidence& evidence) { return lacks(evidence.kernel, &Kernel::id); });
    std::erase_if(facts.launches, [&](const Launch& launch) { return lacks(launch.kernel_name, &Kernel::name); });
    std::erase_if(unit.samples.kernels, [&](const KernelTime& time) { return lacks(time.kernel, &Kernel::id); });
  }

  Compilation& compilation_;
  const UnitName& name_;
  const KernelWish& wish_;
  Slicer slicer_{toolkitFilesOf(compilation_)};
  std::map<int, std::string> texts_; ///< By step.
  std::optional<SourceIndex> index_;
  std::optional<UnitFiles> files_;
  std::vector<Kernel> defined_;
  std::vector<ReadableName> wanted_; ///< Empty if Clang could not tell.
  std::set<std::string> overloaded_;
  std::map<const PlannedTarget*, WholeRival> rivals_;
  std::set<std::pair<std::string, std::string>> sliced_; ///< Targets, by real and virtual architecture.
};

} // namespace

Kernel beforeLink(Kernel kernel) {
  if (kernel.unlinked_registers) {
    kernel.registers = kernel.unlinked_registers;
    kernel.stack_bytes = kernel.unlinked_stack_bytes;
    kernel.shared_bytes = kernel.unlinked_shared_bytes;
  }
  return kernel;
}

Unit compileKernels(Compilation& compilation, const UnitName& name, const KernelWish& wish) {
  return KernelCompile(compilation, name, wish).run();
}

} // namespace culens
