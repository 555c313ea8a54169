#include "lsp/state/analyses.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <utility>

namespace culens::lsp {
namespace {

/// Not every editor can watch files, and none watches a build folder that it is told to ignore.
constexpr std::chrono::seconds survey_interval{1};

bool isSameWork(const WatchedUnit& watched, const LiveUnit& unit, bool compiles) {
  const LiveUnit& own = watched.unit();
  return own.request.command == unit.request.command && own.archs == unit.archs && own.trusted == unit.trusted &&
         own.project->project.settings_text == unit.project->project.settings_text &&
         own.project->database == unit.project->database && watched.compiles() == (compiles && unit.mayCompile());
}

} // namespace

Analyses::Analyses(EventLoop& loop, LiveCache& cache, const Options& options, const Trust& trust,
                   Listener listener)
    : trust_(trust), listener_(std::move(listener)),
      environment_{loop, cache, options, buffers_, listener_.units} {}

void Analyses::setBuffer(const Document& document, Figure line) {
  const std::string& text = *document.text.content();
  const OpenFile file{.path = document.file,
                      .is_cuda = document.language.starts_with("cuda") || hasCudaExtension(document.file) ||
                                 lowercase(document.file.extension().string()) == ".cuh",
                      .has_kernels = contains(text, "__global__"),
                      .has_device_code = contains(text, "__global__") || contains(text, "__device__")};
  if (std::exchange(open_[file.path], file) != file)
    next_survey_ = {};
  const Overlay::Text before = std::exchange(buffers_[file.path], document.text.content());
  environment_.focus_file = file.path;
  environment_.focus_line = line;
  stamps_.erase(file.path);
  // Merely opening a header, as it is saved, must not stop a compile that reads it.
  if (before ? *before != text : !holdsSource(file.path, text))
    fileChanged(file.path);
}

void Analyses::closeBuffer(const fs::path& file) {
  const auto buffer = buffers_.extract(file);
  open_.erase(file);
  bindings_.erase(file);
  next_survey_ = {};
  if (buffer && !holdsSource(file, *buffer.mapped()))
    fileChanged(file);
  rebind();
}

void Analyses::fileChanged(const fs::path& file) {
  const Units bound = unitsOf(file);
  for (const auto& [key, unit] : units_)
    // A unit that has not been compiled through may read any file.
    if (std::ranges::count(bound, unit) > 0 ||
        (unit->compiles() && (!unit->shown() || unit->shown()->failed()) && !hasCudaExtension(file)))
      unit->sourceChanged();
}

void Analyses::saved(const fs::path& file) {
  for (const auto& unit : unitsOf(file))
    unit->hurry();
}

void Analyses::reconsider() {
  next_survey_ = {};
  rebind();
}

void Analyses::lookAt(const OptionalText& kernel, const OptionalText& arch) {
  if (kernel)
    environment_.focus_kernel = kernel;
  if (arch)
    environment_.focus_arch = arch;
}

void Analyses::retireAll() {
  open_.clear();
  bindings_.clear();
  rebind();
}

void Analyses::startSurvey() {
  Survey survey;
  for (const auto& [path, file] : open_)
    survey.files.push_back(file);
  for (const auto& [key, unit] : units_) {
    survey.stamps[unit->unit().request.command.file];
    for (const auto& [name, text] : unit->shown() ? unit->shown()->sources : SourceTexts()) {
      const fs::path file = key.first / name;
      survey.stamps[file];
      if (unit->isCurrent() && !stamps_.contains(file) && !buffers_.contains(file))
        survey.unstamped[file] = text;
    }
  }
  surveying_ = true;
  next_survey_ = Clock::now() + survey_interval;
  environment_.loop.start(
      [this, survey, binder = binder_, choices = environment_.options.choices]() mutable -> std::function<void()> {
        survey.bindings = binder->bind(survey.files, choices);
        for (auto& [file, stamp] : survey.stamps)
          stamp = stampOf(file);
        std::erase_if(survey.unstamped,
                      [](const auto& source) { return holdsSource(source.first, *source.second); });
        return [this, survey] { takeSurvey(survey); };
      },
      [this, survey](const std::string& reason) mutable {
        survey.bindings.assign(survey.files.size(), {.problem = reason});
        survey.stamps = stamps_;
        survey.unstamped.clear();
        takeSurvey(survey);
      });
}

void Analyses::takeSurvey(const Survey& survey) {
  surveying_ = false;
  bool differs = false;
  for (std::size_t index = 0; index < survey.files.size(); ++index) {
    const fs::path& file = survey.files[index].path;
    if (!open_.contains(file))
      continue;
    const FileBinding& binding = survey.bindings[index];
    const auto [known, is_new] = bindings_.try_emplace(file, binding);
    if (known->second.history != binding.history)
      for (const auto& unit : unitsOf(file))
        unit->historyChanged();
    differs = differs || is_new || known->second.serial != binding.serial;
    known->second = binding;
  }
  if (differs)
    rebind();

  const std::map<fs::path, std::string> earlier = std::exchange(stamps_, survey.stamps);
  std::erase_if(stamps_, [&](const auto& entry) { return buffers_.contains(entry.first); });
  for (const auto& [file, stamp] : stamps_) {
    const auto known = earlier.find(file);
    if (known != earlier.end() ? known->second != stamp : survey.unstamped.contains(file)) {
      fileChanged(file);
      saved(file);
      listener_.on_rebound();
    }
  }
}

LiveUnit Analyses::describe(const FileBinding& binding, const UnitRequest& request) const {
  const Options& options = environment_.options;
  const LiveProject& project = *binding.project;
  const std::optional<bool> trusted = trust_.of(project.project.root, options.choices.workspace_folders);
  if (!trusted && project.needsTrust())
    listener_.on_trust_needed(project);
  return {binding.project, request, options.archs.empty() ? project.archs : options.archs,
          trusted.value_or(false)};
}

void Analyses::rebind() {
  struct Wanted {
    const FileBinding* binding = nullptr;
    const UnitRequest* request = nullptr;
    bool compiles = false;
  };
  std::map<UnitKey, Wanted> wanted;
  for (const auto& [file, binding] : bindings_) {
    for (const UnitRequest& request : binding.recorded)
      wanted.try_emplace({binding.project->root, request.name}, Wanted{&binding, &request, false});
    for (const UnitRequest& request : binding.compiled)
      wanted[{binding.project->root, request.name}] = {&binding, &request, true};
  }
  auto earlier = std::exchange(units_, {});
  for (const auto& [key, work] : wanted) {
    LiveUnit unit = describe(*work.binding, *work.request);
    std::shared_ptr<WatchedUnit>& known = earlier[key];
    units_[key] = known && isSameWork(*known, unit, work.compiles)
                      ? std::move(known)
                      : std::make_shared<WatchedUnit>(environment_, std::move(unit), work.compiles,
                                                      known ? known->shown() : nullptr);
  }
  for (const auto& [key, unit] : earlier)
    if (unit)
      unit->retire();
  listener_.on_rebound();
}

/// The unit in front of the user never waits for another. The others take turns, one at a time.
void Analyses::startDue(WatchedUnit::Job job, Clock::time_point& next) {
  const Units in_focus = unitsOf(environment_.focus_file);
  Units queue = in_focus;
  for (const auto& [key, unit] : units_)
    if (std::ranges::count(in_focus, unit) == 0)
      queue.push_back(unit);
  Units running;
  std::ranges::copy_if(queue, std::back_inserter(running), [&](const auto& unit) { return unit->runs(job); });

  for (const auto& unit : queue) {
    const std::optional<Clock::time_point> due = unit->dueAt(job);
    if (!due)
      continue;
    if (*due > Clock::now()) {
      next = std::min(next, *due);
      continue;
    }
    if (!running.empty() && (in_focus.empty() || unit != in_focus.front()))
      continue;
    if (job == WatchedUnit::Job::whole && running.size() > 1)
      running.back()->interrupt(true);
    unit->start(job);
    running.push_back(unit);
  }
}

Clock::time_point Analyses::advance() {
  if (!surveying_ && !open_.empty() && Clock::now() >= next_survey_)
    startSurvey();
  Clock::time_point next = surveying_ || open_.empty() ? Clock::now() + survey_interval : next_survey_;
  for (const auto job : WatchedUnit::jobs)
    startDue(job, next);
  return next;
}

const FileBinding* Analyses::bindingOf(const fs::path& file) const {
  const auto binding = bindings_.find(file);
  return binding != bindings_.end() ? &binding->second : nullptr;
}

bool Analyses::isReady(const fs::path& file) const {
  return !open_.contains(file) ||
         (bindings_.contains(file) && std::ranges::all_of(unitsOf(file), &WatchedUnit::hasRecalled));
}

bool Analyses::isIdle() const {
  return bindings_.size() == open_.size() && std::ranges::all_of(all(), &WatchedUnit::isIdle);
}

Analyses::Units Analyses::unitsOf(const fs::path& file) const {
  Units units;
  if (const FileBinding* binding = bindingOf(file))
    for (const auto* requests : {&binding->compiled, &binding->recorded})
      for (const UnitRequest& request : *requests)
        if (const auto unit = units_.find({binding->project->root, request.name}); unit != units_.end())
          units.push_back(unit->second);
  for (const auto& [key, unit] : units_)
    if (std::ranges::count(units, unit) == 0 && unit->reads(file))
      units.push_back(unit);
  return units;
}

Analyses::Units Analyses::all() const {
  Units units;
  units.reserve(units_.size());
  for (const auto& [key, unit] : units_)
    units.push_back(unit);
  return units;
}

} // namespace culens::lsp
