#include "analyzer/live/live_compile.h"

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/live/live_link.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"

#include <algorithm>

#include <malloc.h>

namespace culens {
namespace {

constexpr std::uintmax_t max_scratch_bytes = 64 << 20;

int numberOf(const PlannedTarget& target) { return archNumber(target.arch); }

/// The steps that lead to the plan's targets, in order, with every ptxas run that reads their PTX.
std::set<int> stepsToTargets(const Plan& plan) {
  std::set<int> steps;
  for (const PlannedTarget& target : plan.targets) {
    steps.insert(target.ptx_step);
    for (int index = 0; const PlannedStep& step : plan.steps) {
      if (step.phase == Phase::ptxas && std::ranges::count(step.after, target.ptx_step) > 0)
        steps.insert(index);
      ++index;
    }
  }
  // A step follows only earlier ones, so one pass from the back finds them all.
  for (int index = static_cast<int>(plan.steps.size()); index-- > 0;)
    if (steps.contains(index))
      steps.insert(plan.step(index).after.begin(), plan.step(index).after.end());
  return steps;
}

/// Each architecture has a compilation of its own with the whole command's plan, so that it can be harvested while
/// the others still run, and sees the same `__CUDA_ARCH_LIST__` as in the real build.
class LiveJob {
public:
  LiveJob(LiveCache& cache, const LiveUnit& unit, const LiveCompile& request, Cancellation& cancellation)
      : unit_(unit), request_(request), store_(cache.scratch()),
        context_(store_.get(), cache.files, unit.project->root, unit.options(), cancellation),
        invocation_(makeInvocation(unit.request.command, {unit.archs})), progress_{request.setting} {
    context_.overlay = unsavedAmong(request.buffers);
  }

  std::shared_ptr<const LiveResult> run() {
    Compilation planned(context_, invocation_);
    if (planned.refused() || planned.plan.not_understood)
      compileWhole(planned);
    else
      compileByArch(planned);
    return stopped() ? nullptr : combined();
  }

private:
  [[nodiscard]] bool stopped() const { return context_.cancellation.requested(); }

  void compileWhole(Compilation& compilation) {
    // nvcc hands its steps to a shell, which would run what an odd file name holds.
    if (!compilation.refused() && !unit_.trusted)
      throw Error("nvcc has to run whole, since {}; that needs a trusted workspace",
                  *compilation.plan.not_understood);
    compilation.runAll();
    collect(compilation, std::nullopt);
  }

  void compileByArch(const Compilation& planned) {
    Compilation first = planned.twin();
    std::vector<int> numbers;
    for (const PlannedTarget& target : first.plan.targets)
      if (progress_.pending.insert(numberOf(target)).second)
        numbers.insert(target.arch == request_.first_arch ? numbers.begin() : numbers.end(), numberOf(target));
    steps_ = static_cast<int>(stepsToTargets(first.plan).size());

    // Half of the processors are mostly second threads of the same cores, and would slow the first architecture.
    const Figure jobs = unit_.project->project.settings.jobs.value_or(std::max(1, usableCores() / 2));
    Scheduler scheduler(capacityFor(jobs, std::nullopt));
    const auto add = [&](double urgency, std::function<void()> task) {
      scheduler.add({.run = std::move(task), .urgency = {urgency, 0}});
    };
    narrow(first, numbers.front());
    add(2, [&] { compileArch(first, numbers.front()); });
    if (first.plan.firstStep(Phase::preprocess) != nullptr)
      add(1, [&] { readSource(first); });
    for (std::size_t index = 1; index < numbers.size(); ++index)
      add(0, [this, &planned, number = numbers[index]] {
        if (stopped())
          return;
        Compilation compilation = planned.twin();
        narrow(compilation, number);
        compileArch(compilation, number);
      });
    scheduler.run([&] { context_.cancellation.request(); });
  }

  static void narrow(Compilation& compilation, int number) {
    std::erase_if(compilation.plan.targets,
                  [&](const PlannedTarget& target) { return numberOf(target) != number; });
  }

  void compileArch(Compilation& compilation, int number) {
    for (const int index : stepsToTargets(compilation.plan)) {
      const PlannedStep& step = compilation.plan.step(index);
      report(fmt::format("{} {}", nameOf(step.phase), step.arch.value_or("")));
      compilation.run(index);
    }
    collect(compilation, number);
  }

  void report(std::string activity) {
    const std::scoped_lock lock(mutex_);
    request_.on_progress(
        {.units = 1, .fraction = static_cast<double>(started_++) / steps_, .activity = std::move(activity)});
  }

  void readSource(const Compilation& compilation) {
    // The harvest needs these answers, and should not have to wait for them.
    if (invocation_.driver == &nvccDriver())
      std::ignore = context_.toolkitVersionOf(invocation_.compiler);
    std::ignore = compilation.hostCompiler();
    SourceIndex index = indexUnit(compilation);
    const std::scoped_lock lock(mutex_);
    index_ = std::move(index);
    publish();
  }

  void collect(Compilation& compilation, std::optional<int> number) {
    if (stopped())
      return;
    auto piece = std::make_shared<LivePiece>(LivePiece{.run = {.info = {.root = context_.root}}, .store = store_});
    Unit& unit = piece->run.units.emplace_back(Unit{.name = unit_.request.name});
    UnitFiles files(compilation);
    harvest(compilation, files, unit);
    store_->recordUnit(compilation.takeRecord());
    linkPiece(context_, unit_.request, *request_.setting, *piece);
    readSources(*piece);

    const std::scoped_lock lock(mutex_);
    if (files_)
      files_->users.merge(files.users);
    else
      files_ = std::move(files);
    progress_.pieces.push_back(std::move(piece));
    progress_.pending.erase(number.value_or(0));
    publish();
  }

  void readSources(LivePiece& piece) const {
    for (const SourceFile& source : piece.facts().sources) {
      if (piece.facts().outcome.status == Status::ok)
        context_.overlay->requireOpened(context_.root / source.file);
      piece.sources[source.file] = std::make_shared<std::string>(store_->loadBlob(source.text));
    }
    // Preprocessing that fails does not list the files that it read, but names the one at fault.
    for (const Diagnostic& message : piece.facts().diagnostics)
      if (message.phase == Phase::preprocess && message.file && !piece.sources.contains(*message.file) &&
          fs::path(*message.file).is_relative() && context_.overlay->isFile(context_.root / *message.file))
        piece.sources[*message.file] =
            std::make_shared<std::string>(context_.overlay->read(context_.root / *message.file));
  }

  std::shared_ptr<const LiveResult> combined() {
    if (index_ && files_)
      progress_.add_source_facts = [this](UnitFacts& facts) { addSourceFacts(*index_, *files_, facts); };
    return combine(progress_, request_.previous.get(), request_.previous_is_of_same_text);
  }

  /// The last result is not published but returned.
  void publish() {
    if (!stopped() && !progress_.pieces.empty() && !(progress_.pending.empty() && index_))
      request_.on_partial_result(combined());
  }

  const LiveUnit& unit_;
  const LiveCompile& request_;
  std::shared_ptr<Store> store_;
  CompileContext context_;
  Invocation invocation_;
  int steps_ = 1;

  std::mutex mutex_;
  int started_ = 0;
  LiveProgress progress_;
  std::optional<SourceIndex> index_;
  std::optional<UnitFiles> files_;
};

} // namespace

std::shared_ptr<Store> LiveCache::scratch() {
  struct Scratch {
    TemporaryFolder folder;
    Store store{folder.path() / "scratch.db", Database::Access::write};
  };
  const std::scoped_lock lock(mutex_);
  // A file that is gone, as after a clean-up of the temporary folder, has the largest size there is.
  if (std::error_code gone; !scratch_ || fs::file_size(scratch_->database().file(), gone) > max_scratch_bytes) {
    const auto made = std::make_shared<Scratch>();
    scratch_ = {made, &made->store};
  }
  return scratch_;
}

std::shared_ptr<const Overlay> unsavedAmong(Overlay::Texts buffers) {
  std::erase_if(buffers, [](const auto& buffer) { return holdsSource(buffer.first, *buffer.second); });
  return std::make_shared<Overlay>(std::move(buffers));
}

std::shared_ptr<const LiveResult> compileLive(LiveCache& cache, const LiveUnit& unit, const LiveCompile& request,
                                              Cancellation& cancellation) {
  auto result = LiveJob(cache, unit, request, cancellation).run();
  // Clang's parse leaves a hundred megabytes of free heap, in whichever thread's arena it happened to use.
  malloc_trim(0);
  return result;
}

Tuning tuneLive(LiveCache& cache, const LiveUnit& unit, const LiveResult& result, const KernelResult& kernel,
                Cancellation& cancellation, const ProgressListener& on_progress) {
  // The tuner takes its command from a run.
  const std::shared_ptr<Store> store = cache.scratch();
  Run run{.info = {.root = unit.project->root}};
  const OpenRun open = store->beginRun(run.info, "", {unit.request.name});
  run.info.id = open.id;
  Blob recipe = packBlob(Recipe{unit.request.command, unit.archs}.serialize());
  // The figures may be from the history, and only their PTX tells what the kernel's slice needs.
  const LivePiece& piece = *result.pieces.at(static_cast<std::size_t>(kernel.kernel->target));
  store->recordUnit({.slot = open.slots.front(),
                     .unit = result.unit(),
                     .recipe = recipe.digest,
                     .blobs = {recipe, packBlob(ptxIfStored(*piece.store, kernel.target()))}});

  CompileContext context(store.get(), cache.files, unit.project->root, unit.options(), cancellation);
  context.overlay = result.sourcesAsOverlay();
  const Settings& settings = unit.project->project.settings;
  return tuneKernel(*store, context, run, kernel, settings, {.predicts = false, .jobs = settings.jobs},
                    on_progress);
}

} // namespace culens
