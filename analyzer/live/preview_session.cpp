#include "analyzer/live/preview_session.h"

#include "analyzer/extract/target_reader.h"
#include "analyzer/formats/kernel_address.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/slicing/unit_text.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <numeric>

namespace culens {
namespace {

/// Each holds the unit's text and its outline in memory.
constexpr std::size_t max_targets = 3;
constexpr std::size_t batch_size = 8;
/// With more, the whole unit is about as quick.
constexpr int max_kernels = 64;

constexpr std::array compared_figures{
    std::pair("registers", &Kernel::registers), std::pair("bytes of spill stores", &Kernel::spill_stores),
    std::pair("bytes of spill loads", &Kernel::spill_loads), std::pair("bytes of stack", &Kernel::stack_bytes),
    std::pair("bytes of shared memory", &Kernel::shared_bytes)};

/// The newest preview of a kernel.
struct Measurement {
  std::uint64_t fingerprint = 0;
  Kernel kernel;
  std::vector<DeviceFunction> functions;
};

/// One target's view of the unit. Kernels go by their ids.
struct TargetView {
  TargetView(const Compilation& compilation, const PlannedTarget& target)
      : planned(target), text(compilation, preprocessStepOf(compilation.plan, target)),
        slicer(toolkitFilesOf(compilation)) {}

  [[nodiscard]] std::optional<std::uint64_t> fingerprintOf(const Kernel& kernel) {
    const OptionalText address = kernelAddress(kernel.name, false);
    return address ? std::optional(slicer.fingerprint(*address)) : std::nullopt;
  }

  const PlannedTarget& planned;
  UnitText text;
  Slicer slicer;
  std::optional<std::map<std::string, std::optional<std::uint64_t>>> settled; ///< Absent until it has caught up.
  std::int64_t dynamic_alignment = 0;
  std::map<std::string, Measurement> measurements;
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

void Preview::applyTo(UnitFacts& whole) const {
  for (const Kernel& kernel : kernels) {
    const auto is_its = [&](const auto& record) {
      return record.kernel == kernel.id && record.target == kernel.target;
    };
    std::ranges::replace_if(
        whole.kernels, [&](const Kernel& old) { return old.id == kernel.id && old.target == kernel.target; },
        kernel);
    std::erase_if(whole.functions, is_its);
    bool spills = kernel.spill_stores > 0 || kernel.spill_loads > 0;
    bool has_stack = kernel.stack_bytes > 0;
    for (const DeviceFunction& callee : functions)
      if (is_its(callee)) {
        whole.functions.push_back(callee);
        spills = spills || callee.spill_stores > 0 || callee.spill_loads > 0;
        has_stack = has_stack || callee.stack_bytes > 0;
      }
    std::erase_if(whole.evidence, [&](const Evidence& evidence) {
      return is_its(evidence) && ((evidence.kind == EvidenceKind::spill && !spills) ||
                                  (evidence.kind == EvidenceKind::local_array && !has_stack));
    });
  }
}

struct PreviewSession::State {
  /// One call of `preview`.
  struct Round {
    const Overlay& buffers;
    const Cancellation& cancellation;
    const std::function<void(const Preview&)>& receive;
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
      compilation.emplace(*context, makeInvocation(unit.command, {archs, false}));
    }
    const auto planned = std::ranges::find_if(compilation->plan.targets, [&](const PlannedTarget& other) {
      return other.ptxas && other.arch == target.arch && other.virtual_arch == target.virtual_arch;
    });
    if (planned == compilation->plan.targets.end())
      throw Error("the compile for {} cannot be taken apart", target.arch);
    return views.try_emplace({target.arch, target.virtual_arch}, *compilation, *planned).first->second;
  }

  void compare(const Kernel& preview, const Kernel& kernel) {
    // Linked figures are of other code than the unit's.
    if (preview.provisional != kernel.provisional)
      return;
    ++counts.compared;
    const auto* differing = std::ranges::find_if(
        compared_figures, [&](const auto& figure) { return preview.*figure.second != kernel.*figure.second; });
    if (differing == compared_figures.end())
      return;
    ++counts.disagreements;
    distrusted.insert(kernel.id);
    disagreements.push_back(fmt::format("{} has {} {} on {}, where its preview had {}; it is not previewed again",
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
    std::map<std::string, std::optional<std::uint64_t>> fingerprints;
    for (const Kernel& kernel : whole.kernels) {
      if (kernel.target != target)
        continue;
      throwIfStopped(cancellation);
      const auto fingerprint = fingerprints[kernel.id] = view.fingerprintOf(kernel);
      if (const auto earlier = view.measurements.find(kernel.id);
          earlier != view.measurements.end() && earlier->second.fingerprint == fingerprint) {
        compare(earlier->second.kernel, kernel);
        view.measurements.erase(earlier);
      }
    }
    if (const OptionalText& ptx = targetAt(target).ptx; ptx && load_artifact)
      view.dynamic_alignment = dynamicAlignmentOf(load_artifact(*ptx));
    view.settled = std::move(fingerprints);
    return view;
  }

  /// Returns the time that the compilers took.
  double measure(TargetView& view, const std::vector<const Kernel*>& kernels, const Cancellation& cancellation) {
    const SliceOrder order = orderSlice(whole, kernels, view.dynamic_alignment);
    const PlannedTarget& planned = view.planned;
    if (const OptionalText error =
            compileSlice(*compilation, planned, view.slicer, order, overloaded, limitsWith(cancellation)).error)
      throw Error("{}", *error);

    Unit slice{.name = unit.name};
    UnitFiles unit_files(*compilation);
    readTarget(*compilation, unit_files, planned, true, slice);
    std::ignore = compilation->takeRecord();
    for (const Kernel* kernel : kernels) {
      const Kernel& compiled = counterpartOf(*kernel, slice.facts->kernels);
      Measurement& measurement =
          view.measurements[kernel->id] = {view.fingerprintOf(*kernel).value_or(0), compiled};
      std::ranges::copy_if(slice.facts->functions, std::back_inserter(measurement.functions),
                           [&](const DeviceFunction& function) { return function.kernel == compiled.id; });
      ++counts.previews;
    }
    return compilation->result(planned.ptx_step).sample->wall_ms +
           compilation->result(*planned.ptxas).sample->wall_ms;
  }

  /// Adds the measured figures under the identity and the place that the kernel has in the whole unit.
  void describe(const Kernel& old, const Measurement& measurement, Preview& preview) const {
    Kernel& kernel = preview.kernels.emplace_back(old);
    kernel.provisional = measurement.kernel.provisional;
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
    Preview preview;
    std::vector<const Kernel*> unmeasured = batch;
    std::erase_if(unmeasured, [&](const Kernel* kernel) {
      const auto earlier = view.measurements.find(kernel->id);
      return earlier != view.measurements.end() && earlier->second.fingerprint == view.fingerprintOf(*kernel);
    });
    try {
      preview.compiler_ms = unmeasured.empty() ? 0 : measure(view, unmeasured, round.cancellation);
    } catch (const Error& failure) {
      round.fallBack(fmt::format("the slice for {} is of no use: {}", batch.front()->family, failure.what()));
      return false;
    }
    for (const Kernel* kernel : batch)
      describe(*kernel, view.measurements.at(kernel->id), preview);
    round.outcome.previewed += static_cast<int>(batch.size());
    round.receive(preview);
    return true;
  }

  void previewTarget(int target, Round& round) {
    TargetView& view = settledView(target, round.cancellation);
    view.slicer.update(view.text.read(round.buffers, limitsWith(round.cancellation)));
    std::vector<const Kernel*> kernels;
    for (const Kernel& kernel : whole.kernels)
      if (kernel.target == target)
        kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, {}, [&](const Kernel* kernel) {
      return std::pair<int, std::string_view>(distanceFrom(focus, *kernel), kernel->family);
    });

    std::vector<const Kernel*> batch;
    std::set<std::string_view> failed;
    const auto flush = [&] {
      if (!batch.empty() && !publish(view, batch, round))
        failed.insert(batch.front()->family);
      batch.clear();
    };
    for (int reached = 0; const Kernel* kernel : kernels) {
      if (!batch.empty() && batch.front()->family != kernel->family)
        flush();
      throwIfStopped(round.cancellation);
      const auto fingerprint = view.fingerprintOf(*kernel);
      if ((fingerprint && fingerprint == view.settled->at(kernel->id)) || failed.contains(kernel->family))
        continue;
      if (!fingerprint)
        round.fallBack(fmt::format("a lambda or a local type is part of the name of {}", kernel->family));
      else if (distrusted.contains(kernel->id))
        round.fallBack(fmt::format("a preview of {} was wrong before", kernel->family));
      else if (++reached > max_kernels)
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
                                       const std::function<void(const Preview&)>& receive) {
  State& state = *state_;
  state.focus = focus;
  State::Round round{*buffers, cancellation, receive};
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
