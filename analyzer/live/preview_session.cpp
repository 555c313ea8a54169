#include "analyzer/live/preview_session.h"

#include "analyzer/extract/kernel_ids.h"
#include "analyzer/extract/target_reader.h"
#include "analyzer/formats/kernel_address.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/slicing/successors.h"
#include "analyzer/slicing/unit_text.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/kernel_compile.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <numeric>

namespace culens {
namespace {

/// Each holds the unit's text and its outline in memory.
constexpr std::size_t max_targets = 3;
constexpr std::size_t batch_size = 8;
/// To compile for one edit. With more, the whole unit is about as quick.
constexpr int max_kernels = 64;

constexpr std::array compared_figures{std::pair("registers", &Kernel::registers),
                                      std::pair("bytes of spill stores", &Kernel::spill_stores),
                                      std::pair("bytes of spill loads", &Kernel::spill_loads),
                                      std::pair("bytes of stack", &Kernel::stack_bytes),
                                      std::pair("bytes of shared memory", &Kernel::shared_bytes),
                                      std::pair("bytes of code", &Kernel::code_bytes)};

/// What is left of cicc's allowance for duplicating loops depends on the kernels before, and the PTX does not show
/// it. A slice that has more of it left has much more code, as a large edit may have too.
bool differsMuchInSize(const Kernel& preview, const Kernel& whole) {
  constexpr std::int64_t least_bytes = 1024;
  constexpr std::int64_t least_share = 8;
  const std::int64_t bytes = whole.code_bytes.value_or(0);
  return std::abs(preview.code_bytes.value_or(0) - bytes) > std::max(least_bytes, bytes / least_share);
}

using Fingerprint = std::optional<std::uint64_t>;

/// The newest preview of a kernel.
struct Measurement {
  std::uint64_t fingerprint = 0;
  Kernel kernel;
  SliceCode code;
  std::vector<DeviceFunction> functions;
};

/// One target's view of the unit. Kernels go by their ids.
struct TargetView {
  TargetView(const Compilation& compilation, const PlannedTarget& target)
      : planned(target), text(compilation, preprocessStepOf(compilation.plan, target)),
        slicer(toolkitFilesOf(compilation)) {}

  /// Of the kernel's own slice. Absent if it cannot have one.
  [[nodiscard]] Fingerprint ownFingerprintOf(const std::string& name) {
    const OptionalText address = kernelAddress(name, false);
    return address ? std::optional(slicer.fingerprint(*address)) : std::nullopt;
  }

  /// Of all that decides the kernel's figures: its own slice, and the kernels that it is tied to.
  [[nodiscard]] Fingerprint fingerprintOf(const Kernel& kernel) {
    if (!ownFingerprintOf(kernel.name))
      return std::nullopt;
    const SliceOrder order = ties.orderFor({{kernel.name, kernel.family}});
    const TiedKernel* tied = ties.find(kernel.name);
    std::uint64_t hash = tied != nullptr && !tied->arrays.empty() ? order.dynamic_alignment : 0;
    for (const SliceOrder::Member& member : order.kernels)
      hash = llvm::hash_combine(hash, member.name.full, ownFingerprintOf(member.name.full).value_or(0));
    return hash;
  }

  /// Whether an earlier preview was of the code that the kernel has now.
  [[nodiscard]] bool isMeasured(const Kernel& kernel) {
    const auto earlier = measurements.find(kernel.id);
    return earlier != measurements.end() && earlier->second.fingerprint == fingerprintOf(kernel);
  }

  /// Forgets what was learned from edits that have been undone.
  void restoreTies() {
    for (const TiedKernel& kernel : settled->ties.kernels())
      if (const TiedKernel* now = ties.find(kernel.name.full);
          now != nullptr && !now->isTiedLike(kernel) &&
          ownFingerprintOf(kernel.name.full) == settled->own_fingerprints[kernel.name.full])
        ties.learn(kernel);
  }

  /// The code that the whole unit was compiled from.
  struct Settled {
    KernelTies ties;
    std::map<std::string, Fingerprint> fingerprints;
    std::map<std::string, Fingerprint> own_fingerprints; ///< By name.
    std::uint64_t rest = 0;
    std::uint64_t launchers = 0;
  };

  const PlannedTarget& planned;
  UnitText text;
  Slicer slicer;
  std::optional<Settled> settled; ///< Absent until it has caught up.
  KernelTies ties;                ///< Those of the whole unit, with what slices have shown since.
  std::map<std::string, Measurement> measurements;

  /// The instantiations that the host code with this fingerprint has, and the whole unit lacks.
  std::uint64_t launchers = 0;
  std::vector<Kernel> newcomers;
  std::map<std::string, Kernel> replaced; ///< By the newcomer's id.
};

int distanceFrom(const PreviewFocus& focus, const Kernel& kernel) {
  const bool in_file = kernel.file == focus.file;
  const bool around = in_file && kernel.line <= focus.line && focus.line <= kernel.end_line;
  const std::array nearer{around && kernel.id == focus.kernel, around, kernel.id == focus.kernel, in_file,
                          !kernel.library};
  return static_cast<int>(std::ranges::find(nearer, true) - nearer.begin());
}

/// The compiled kernel that stands for `old`, whose parameters an edit may have changed.
const Kernel& counterpartOf(const Kernel& old, const std::vector<Kernel>& compiled) {
  if (const auto same = std::ranges::find(compiled, old.name, &Kernel::name); same != compiled.end())
    return *same;
  const auto stem = [](const Kernel& kernel) { return withoutParameters(kernel.name); };
  if (std::ranges::count(compiled, stem(old), stem) != 1)
    throw Error("the slice does not have it");
  return *std::ranges::find(compiled, stem(old), stem);
}

void throwIfStopped(const Cancellation& cancellation) {
  if (cancellation.requested())
    throw Error("it was stopped");
}

} // namespace

struct PreviewSession::State {
  /// One call of `preview`.
  struct Round {
    const Overlay& buffers;
    const Cancellation& cancellation;
    const std::function<void(const Preview&)>& receive;
    std::shared_ptr<const SourceTexts> sources;
    PreviewOutcome outcome;

    void fallBack(std::string reason) { outcome.fallback = outcome.fallback.value_or(std::move(reason)); }
  };

  ProjectDatabase& runs;
  fs::path root;
  UnitRequest unit;
  std::vector<Arch> archs;

  FileStates files;
  Cancellation never;
  std::optional<CompileContext> context;
  std::optional<Compilation> compilation;
  std::map<std::pair<std::string, std::string>, TargetView> views; ///< By real and virtual architecture.
  std::set<std::string> overloaded;

  UnitFacts whole;
  Buffers whole_buffers;
  ArtifactLoader load_artifact;
  PreviewFocus focus;
  std::set<std::pair<std::string, std::string>> proven; ///< Ids and targets whose slices have been found exact.
  std::set<std::string> distrusted;
  std::vector<std::string> disagreements; ///< Not yet told.
  PreviewCounts counts;

  [[nodiscard]] ProcessLimits limitsWith(const Cancellation& cancellation) const {
    ProcessLimits limits = context->limits();
    limits.cancellation = &cancellation;
    return limits;
  }

  /// The whole unit's targets that have figures, the one in focus first.
  [[nodiscard]] std::vector<int> targetsInOrder() const {
    std::vector<int> order(whole.targets.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](int target) { return targetAt(target).status != TargetStatus::measured; });
    std::ranges::stable_partition(order, [&](int target) { return targetAt(target).arch == focus.arch; });
    return order;
  }

  [[nodiscard]] const Target& targetAt(int index) const {
    return whole.targets.at(static_cast<std::size_t>(index));
  }

  /// Cuts the list to the targets that are previewed, and frees the others.
  void limitTo(std::vector<int>& targets) {
    targets.resize(std::min(targets.size(), max_targets));
    std::erase_if(views, [&](const auto& view) {
      return std::ranges::none_of(targets, [&](int target) {
        return view.first == std::pair(targetAt(target).arch, targetAt(target).virtual_arch);
      });
    });
  }

  TargetView& viewOf(const Target& target) {
    if (!compilation) {
      const CompileOptions options{
          .device_only = true, .figures_only = true, .timeout_seconds = runs.project().settings.timeout_seconds};
      context.emplace(nullptr, files, root, options, never);
      compilation.emplace(*context, makeInvocation(unit.command, {archs}));
    }
    const auto planned = std::ranges::find_if(compilation->plan.targets, [&](const PlannedTarget& other) {
      return other.ptxas && other.arch == target.arch && other.virtual_arch == target.virtual_arch;
    });
    if (planned == compilation->plan.targets.end())
      throw Error("the compile for {} cannot be taken apart", target.arch);
    return views.try_emplace({target.arch, target.virtual_arch}, *compilation, *planned).first->second;
  }

  void compare(const Kernel& preview, const Kernel& kernel) {
    ++counts.compared;
    const auto* differing = std::ranges::find_if(
        compared_figures, [&](const auto& figure) { return preview.*figure.second != kernel.*figure.second; });
    if (differing == compared_figures.end()) {
      proven.emplace(kernel.id, kernel.arch);
      return;
    }
    ++counts.disagreements;
    distrusted.insert(kernel.id);
    disagreements.push_back(fmt::format("{} has {} {} on {}, where its slice had {}; it is not previewed again",
                                        withoutParameters(kernel.name), (kernel.*differing->second).value_or(0),
                                        differing->first, kernel.arch, (preview.*differing->second).value_or(0)));
  }

  /// The view, once it knows the code that the whole unit was compiled from.
  TargetView& settledView(int target, const Cancellation& cancellation) {
    TargetView& view = viewOf(targetAt(target));
    if (view.settled)
      return view;
    view.slicer.update(view.text.read(*whole_buffers, limitsWith(cancellation)));
    if (!view.text.isOf(whole.sources))
      throw Error("a file has changed on disk since the whole unit was compiled");
    const std::string ptx = load_artifact(targetAt(target).ptx.value_or(""));
    if (ptx.empty())
      throw Error("the PTX of the whole unit is not at hand");
    view.ties = KernelTies(ptx, view.planned.relocatable);
    TargetView::Settled settled{.ties = view.ties,
                                .rest = view.slicer.fingerprintOfTheRest(),
                                .launchers = view.slicer.fingerprintOfLaunchers()};
    view.launchers = settled.launchers;
    view.newcomers.clear();
    view.replaced.clear();
    for (const Kernel& kernel : whole.kernels) {
      if (kernel.target != target)
        continue;
      throwIfStopped(cancellation);
      settled.own_fingerprints[kernel.name] = view.ownFingerprintOf(kernel.name);
      const Fingerprint fingerprint = settled.fingerprints[kernel.id] = view.fingerprintOf(kernel);
      if (const auto earlier = view.measurements.find(kernel.id);
          earlier != view.measurements.end() && earlier->second.fingerprint == fingerprint) {
        compare(earlier->second.kernel, beforeLink(kernel));
        view.measurements.erase(earlier);
      }
    }
    view.settled = std::move(settled);
    return view;
  }

  /// Compiles these kernels from the text that the slicer has, and adds the time of the compilers to `ms`.
  Unit compileSlice(const PlannedTarget& planned, const Slicer& slicer, KernelTies& ties,
                    const std::vector<const Kernel*>& kernels, const Round& round, double& ms) {
    std::vector<ReadableName> wanted;
    wanted.reserve(kernels.size());
    for (const Kernel* kernel : kernels)
      wanted.push_back({kernel->name, kernel->family});
    SliceCompiler compiler(*compilation, planned, overloaded, limitsWith(round.cancellation));
    OptionalText error = compiler.translateTied(slicer, ties, wanted);
    if (!error)
      error = compiler.assemble(wanted);
    if (error)
      throw Error("{}", *error);

    Unit slice{.name = unit.name};
    UnitFiles unit_files(*compilation);
    readTarget(*compilation, unit_files, planned, true, slice);
    std::ignore = compilation->takeRecord();
    ms += compiler.compilerMs();
    return slice;
  }

  void measure(TargetView& view, const std::vector<const Kernel*>& kernels, const Round& round, double& ms) {
    const Unit slice = compileSlice(view.planned, view.slicer, view.ties, kernels, round, ms);
    const auto cubin = std::make_shared<const std::string>(
        readFile(compilation->plan.step(view.planned.ptxas.value_or(0)).product.value_or("")));
    const Digest digest = slice.facts->targets.front().cubin.value_or("");
    for (const Kernel* kernel : kernels) {
      const Kernel& compiled = counterpartOf(*kernel, slice.facts->kernels);
      Measurement& measurement =
          view.measurements[kernel->id] = {view.fingerprintOf(*kernel).value_or(0),
                                           compiled,
                                           {compiled.name, compiled.mangled, digest, cubin, round.sources}};
      std::ranges::copy_if(slice.facts->functions, std::back_inserter(measurement.functions),
                           [&](const DeviceFunction& function) { return function.kernel == compiled.id; });
      ++counts.previews;
    }
  }

  /// Where a preview is far from the whole unit, a slice of the unedited text shows whether the edit is the cause.
  void checkSurprises(TargetView& view, std::vector<const Kernel*> kernels, const Round& round, double& ms) {
    std::erase_if(kernels, [&](const Kernel* kernel) {
      return proven.contains({kernel->id, kernel->arch}) ||
             !view.settled->own_fingerprints.contains(kernel->name) ||
             !differsMuchInSize(view.measurements.at(kernel->id).kernel, *kernel);
    });
    if (kernels.empty())
      return;
    Slicer unedited(toolkitFilesOf(*compilation));
    unedited.update(view.text.read(*whole_buffers, limitsWith(round.cancellation)));
    KernelTies ties = view.settled->ties;
    const Unit slice = compileSlice(view.planned, unedited, ties, kernels, round, ms);
    for (const Kernel* kernel : kernels)
      compare(counterpartOf(*kernel, slice.facts->kernels), beforeLink(*kernel));
  }

  /// Adds the measured figures under the identity and the place that the kernel has in the whole unit.
  void describe(const Kernel& old, const Measurement& measurement, Preview& preview) const {
    Kernel& kernel = preview.kernels.emplace_back(old);
    preview.code.push_back(measurement.code);
    kernel.provisional = measurement.kernel.provisional;
    kernel.figures = measurement.kernel.figures;
    for (const auto figure :
         {&Kernel::registers, &Kernel::spill_stores, &Kernel::spill_loads, &Kernel::stack_bytes,
          &Kernel::cumulative_stack_bytes, &Kernel::shared_bytes, &Kernel::constant_bytes, &Kernel::barriers,
          &Kernel::code_bytes, &Kernel::max_threads, &Kernel::min_blocks, &Kernel::required_threads})
      kernel.*figure = measurement.kernel.*figure;
    for (const DeviceFunction& measured : measurement.functions) {
      DeviceFunction& function = preview.functions.emplace_back(measured);
      const auto known = std::ranges::find(whole.functions, function.name, &DeviceFunction::name);
      function.kernel = old.id;
      function.target = old.target;
      function.file = known != whole.functions.end() ? known->file : std::nullopt;
      function.line = known != whole.functions.end() ? known->line : std::nullopt;
    }
  }

  /// Instantiations of one kernel. False if they got no figures.
  bool publish(TargetView& view, const std::vector<const Kernel*>& batch, Round& round) {
    Preview preview{.launch_may_differ = round.outcome.others_may_differ};
    std::vector<const Kernel*> unmeasured = batch;
    std::erase_if(unmeasured, [&](const Kernel* kernel) { return view.isMeasured(*kernel); });
    try {
      if (!unmeasured.empty())
        measure(view, unmeasured, round, preview.compiler_ms);
      checkSurprises(view, batch, round, preview.compiler_ms);
    } catch (const Error& failure) {
      round.fallBack(fmt::format("the slice for {} is of no use: {}", batch.front()->family, failure.what()));
      return false;
    }
    for (const Kernel* kernel : batch) {
      if (distrusted.contains(kernel->id)) {
        view.measurements.erase(kernel->id);
        round.fallBack(fmt::format("the slice for {} has other figures than the unit, even without the edit",
                                   kernel->family));
        continue;
      }
      describe(*kernel, view.measurements.at(kernel->id), preview);
      if (const auto old = view.replaced.find(kernel->id); old != view.replaced.end())
        preview.replaced.insert(*old);
    }
    round.outcome.previewed += static_cast<int>(preview.kernels.size());
    if (!preview.kernels.empty())
      round.receive(preview);
    return true;
  }

  /// Learns which instantiations the edited host code has. Returns why that failed.
  OptionalText followLaunchers(TargetView& view, int target, std::uint64_t launchers, const Round& round) {
    const auto names = [](const KernelTies& ties) {
      std::vector<ReadableName> list;
      std::ranges::transform(ties.kernels(), std::back_inserter(list), &TiedKernel::name);
      return list;
    };
    SliceCompiler compiler(*compilation, view.planned, overloaded, limitsWith(round.cancellation));
    OptionalText error =
        launchers != view.settled->launchers ? compiler.translateLaunchers(view.slicer) : std::nullopt;
    throwIfStopped(round.cancellation);
    const std::vector<Successor> successors = findSuccessors(names(view.settled->ties), names(compiler.ties()));
    view.launchers = launchers;
    if (successors.empty() && view.newcomers.empty())
      return error;

    view.newcomers.clear();
    view.replaced.clear();
    view.measurements.clear();
    view.ties = view.settled->ties;
    for (const Successor& successor : successors) {
      const auto old = std::ranges::find_if(whole.kernels, [&](const Kernel& kernel) {
        return kernel.target == target && kernel.name == successor.predecessor;
      });
      if (old == whole.kernels.end())
        continue;
      Kernel& newcomer = view.newcomers.emplace_back(*old);
      newcomer.id = KernelIds(unit.name).next(successor.name.full);
      newcomer.name = successor.name.full;
      newcomer.mangled = compiler.ties().find(newcomer.name)->symbol;
      newcomer.template_arguments.reset();
      std::vector<ReadableName> in_its_place{successor.name};
      if (successor.replaces)
        view.replaced.emplace(newcomer.id, *old);
      else
        in_its_place.push_back({old->name, old->family});
      view.ties.replace(old->name, in_its_place);
    }
    return error;
  }

  void previewTarget(int target, Round& round) {
    TargetView& view = settledView(target, round.cancellation);
    view.slicer.update(view.text.read(round.buffers, limitsWith(round.cancellation)));
    const bool rest_differs = view.slicer.fingerprintOfTheRest() != view.settled->rest;
    round.outcome.others_may_differ |= rest_differs;
    const std::uint64_t launchers = rest_differs ? view.slicer.fingerprintOfLaunchers() : view.settled->launchers;
    const OptionalText unlisted =
        launchers != view.launchers ? followLaunchers(view, target, launchers, round) : std::nullopt;
    view.restoreTies();
    std::vector<const Kernel*> kernels;
    kernels.reserve(view.newcomers.size());
    for (const Kernel& kernel : view.newcomers)
      kernels.push_back(&kernel);
    for (const Kernel& kernel : whole.kernels)
      if (kernel.target == target &&
          std::ranges::none_of(view.replaced, [&](const auto& entry) { return entry.second.id == kernel.id; }))
        kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, {}, [&](const Kernel* kernel) {
      return std::pair<int, std::string_view>(distanceFrom(focus, *kernel), kernel->family);
    });

    // A slice may show that the edit has changed the ties, and so reaches kernels that were passed over.
    Pass pass;
    for (KernelTies before; !std::ranges::equal(before.kernels(), view.ties.kernels(), &TiedKernel::isTiedLike);) {
      before = view.ties;
      previewReached(view, kernels, pass, round);
    }
    if (unlisted && pass.published.empty())
      round.fallBack("the slice of the host code is of no use: " + *unlisted);
  }

  /// What one round has done in one target so far.
  struct Pass {
    std::map<const Kernel*, Fingerprint> published;
    std::set<std::string_view> failed; ///< Families.
    int compiled = 0;
  };

  void previewReached(TargetView& view, const std::vector<const Kernel*>& kernels, Pass& pass, Round& round) {
    std::vector<const Kernel*> batch;
    const auto flush = [&] {
      if (!batch.empty() && !publish(view, batch, round))
        pass.failed.insert(batch.front()->family);
      for (const Kernel* kernel : std::exchange(batch, {}))
        pass.published[kernel] = view.fingerprintOf(*kernel);
    };
    for (const Kernel* kernel : kernels) {
      if (!batch.empty() && batch.front()->family != kernel->family)
        flush();
      throwIfStopped(round.cancellation);
      const Fingerprint fingerprint = view.fingerprintOf(*kernel);
      const auto published = pass.published.find(kernel);
      const Fingerprint shown =
          published != pass.published.end() ? published->second : view.settled->fingerprints[kernel->id];
      if ((fingerprint && fingerprint == shown) || pass.failed.contains(kernel->family))
        continue;
      if (!fingerprint)
        round.fallBack(fmt::format("a lambda or a local type is part of the name of {}", kernel->family));
      else if (distrusted.contains(kernel->id))
        round.fallBack(fmt::format("a preview of {} was wrong before", kernel->family));
      else if (!view.isMeasured(*kernel) && ++pass.compiled > max_kernels)
        round.fallBack(fmt::format("the edit reaches more than {} kernels", max_kernels));
      else
        batch.push_back(kernel);
      if (round.outcome.previewed == 0 || batch.size() == batch_size)
        flush();
    }
    flush();
  }
};

PreviewSession::PreviewSession(ProjectDatabase& runs, fs::path root, UnitRequest unit, std::vector<Arch> archs)
    : state_(new State{runs, std::move(root), std::move(unit), std::move(archs)}) {}

PreviewSession::~PreviewSession() = default;

PreviewCounts PreviewSession::counts() const { return state_->counts; }

std::vector<std::string> PreviewSession::settle(const UnitFacts& whole, Buffers buffers,
                                                Cancellation& cancellation, ArtifactLoader load_artifact) {
  State& state = *state_;
  if (whole.outcome.status != Status::ok)
    return {};
  state.whole = whole;
  state.load_artifact = std::move(load_artifact);
  state.whole_buffers = std::move(buffers);
  for (auto& view : state.views)
    view.second.settled.reset();
  std::vector<int> targets = state.targetsInOrder();
  state.limitTo(targets);
  try {
    for (const int target : targets)
      state.settledView(target, cancellation);
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): the next preview tries again, and reports the cause.
  }
  return std::exchange(state.disagreements, {});
}

PreviewOutcome PreviewSession::preview(const Buffers& buffers, const PreviewFocus& focus,
                                       Cancellation& cancellation,
                                       const std::function<void(const Preview&)>& receive,
                                       const std::shared_ptr<const SourceTexts>& sources) {
  State& state = *state_;
  state.focus = focus;
  State::Round round{*buffers, cancellation, receive, sources};
  std::vector<int> targets = state.targetsInOrder();
  const bool too_many = targets.size() > max_targets;
  state.limitTo(targets);
  try {
    for (const int target : targets)
      state.previewTarget(target, round);
  } catch (const Error& failure) {
    round.fallBack(failure.what());
  }
  if (targets.empty())
    round.fallBack("the whole unit has no figures yet");
  if (too_many)
    round.fallBack(fmt::format("only {} architectures are previewed", max_targets));
  state.counts.fallbacks += round.outcome.fallback && !cancellation.requested() ? 1 : 0;
  return round.outcome;
}

} // namespace culens
