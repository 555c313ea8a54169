#include "lsp/session.h"

#include "analyzer/occupancy/architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culens::lsp {
namespace {

Analyses::Listener listenerOf(Session& session) {
  const auto on_progress = [&session](const WatchedUnit& unit, const std::optional<Progress>& progress) {
    const std::string name = fmt::format("compile {}", fmt::ptr(&unit));
    if (!progress) {
      session.connection.endWork(name);
      return;
    }
    const auto cancel = [&session, address = &unit] {
      for (const auto& known : session.workbench.analyses.all())
        if (known.get() == address)
          known->interrupt(false);
    };
    session.reportWork(name, {"Compiling " + unit.unit().request.command.file.filename().string(),
                              progress->activity, progress->fraction, cancel});
  };
  return {
      .units = {.on_news = [&session](const WatchedUnit& unit,
                                      const News& news) { session.publisher.takeNews(unit, news); },
                .on_predictions = [&session](const WatchedUnit& unit) { session.publisher.takePredictions(unit); },
                .on_progress = on_progress,
                .on_log = [&session](const std::string& text) { session.connection.log(text); }},
      .on_rebound = [&session] { session.publisher.resultsChanged(); },
      .on_trust_needed =
          [&session](const LiveProject& project) {
            if (session.asked_for_trust.insert(project.project.root).second)
              session.askForTrust(project);
          }};
}

Json figuresOf(const ShownUnit& unit) {
  Json kernels = Json::array();
  for (const KernelResult& result : unit.result->assessment.kernels) {
    const Kernel& kernel = *result.kernel;
    if (result.unit == &unit.result->unit())
      kernels.push_back({{"id", kernel.id},
                         {"name", kernel.name},
                         {"family", kernel.family},
                         {"arch", kernel.arch},
                         {"file", orNull(kernel.file)},
                         {"line", orNull(kernel.line)},
                         {"end_line", orNull(kernel.end_line)},
                         {"provisional", kernel.provisional},
                         {"registers", orNull(kernel.registers)},
                         {"spill_stores", orNull(kernel.spill_stores)},
                         {"spill_loads", orNull(kernel.spill_loads)},
                         {"stack_bytes", orNull(kernel.stack_bytes)},
                         {"shared_bytes", orNull(kernel.shared_bytes)},
                         {"code_bytes", orNull(kernel.code_bytes)},
                         {"unlinked_registers", orNull(kernel.unlinked_registers)},
                         {"unlinked_stack_bytes", orNull(kernel.unlinked_stack_bytes)},
                         {"unlinked_shared_bytes", orNull(kernel.unlinked_shared_bytes)},
                         {"freshness", nameOf(unit.freshnessOf(result))}});
  }
  return kernels;
}

Json boundsOf(const ShownUnit& unit) {
  Json kernels = Json::array();
  for (const KernelResult& result : unit.result->assessment.kernels)
    if (result.bound)
      kernels.push_back({{"id", result.kernel->id},
                         {"name", result.kernel->name},
                         {"arch", result.kernel->arch},
                         {"bound", {{"cycles", result.bound->cycles}, {"unit", result.bound->unit}}},
                         {"freshness", nameOf(unit.freshnessOf(result))}});
  return kernels;
}

} // namespace

Session::Session(int output, Options options)
    : connection(output), publisher(connection, workbench, abilities),
      workbench(std::move(options), listenerOf(*this), [this] { publisher.listingsChanged(); }) {}

void Session::askForTrust(const LiveProject& project) {
  const fs::path root = project.project.root;
  connection.ask(
      MessageType::warning,
      fmt::format(
          "do you trust {}? Analyzing it runs the programs that its compile commands and culens.toml name.",
          root.string()),
      {"Trust", "Do not trust"}, [this, root](std::size_t choice) {
        try {
          workbench.trust.remember(root, choice == 0);
        } catch (const std::exception& failure) {
          connection.show(MessageType::warning, failure.what());
        }
        workbench.analyses.reconsider();
      });
}

void Session::reportWork(const std::string& name, Connection::Work work) {
  if (abilities.progress)
    connection.reportWork(name, std::move(work));
}

void Session::stopTuning() const {
  if (tuning)
    tuning->request();
}

void Publisher::resultsChanged() {
  problems_due_ = lenses_.due = hints_.due = true;
  ++revision_;
  workbench_.resultsChanged();
}

void Publisher::takeNews(const WatchedUnit& unit, const News& news) {
  resultsChanged();
  if (!workbench_.options.notify_figures)
    return;
  // So that a client that waits for the figures has the diagnostics that go with them.
  publishProblems();
  const ShownUnit shown{.result = unit.shown(), .current = unit.isCurrent()};
  connection_.notify("culens/figures", {{"unit", unit.unit().request.name.display()},
                                        {"stage", nameOf(news.stage)},
                                        {"done", news.done},
                                        {"failed", unit.problem() || (shown.result && shown.result->failed())},
                                        {"fallback", orNull(news.fallback)},
                                        {"compilerMs", orNull(news.compiler_ms)},
                                        {"versions", versions()},
                                        {"kernels", shown.result ? figuresOf(shown) : Json::array()}});
}

void Publisher::takePredictions(const WatchedUnit& unit) {
  resultsChanged();
  if (!workbench_.options.notify_figures)
    return;
  publishProblems();
  connection_.notify("culens/predictions", {{"unit", unit.unit().request.name.display()},
                                            {"versions", versions()},
                                            {"kernels", boundsOf({.result = unit.predicted(), .current = true})}});
}

Json Publisher::versions() const {
  Json versions = Json::object();
  for (const auto& [uri, document] : workbench_.documents())
    versions[uri] = document.version;
  return versions;
}

/// Why there are no figures stands on the file's first line, for as long as it is so.
void Publisher::addOwnProblems() {
  for (const auto& [uri, document] : workbench_.documents()) {
    const FileBinding* binding = workbench_.analyses.bindingOf(document.file);
    std::set<std::pair<Severity, std::string>> notes;
    if (binding != nullptr && binding->problem)
      notes.emplace(Severity::error, *binding->problem);
    for (const auto& unit : workbench_.analyses.unitsOf(document.file))
      if (unit->problem())
        notes.emplace(Severity::error, *unit->problem());
      else if (!unit->unit().mayCompile())
        notes.emplace(Severity::info, "nothing is compiled until you trust this project");
    for (const auto& [severity, text] : notes)
      problems_[document.file].push_back({.range = document.text.rangeOfLine(0),
                                          .severity = severity,
                                          .source = "culens",
                                          .code = severity == Severity::error ? "cannot-analyze" : "untrusted",
                                          .message = text});
  }
}

void Publisher::publishProblems() {
  problems_due_ = false;
  std::map<fs::path, const Text*> open;
  for (const auto& [uri, document] : workbench_.documents())
    open[document.file] = &document.text;
  problems_ = collectProblems(Workbench::shownOf(workbench_.analyses.all()), open, workbench_.encoding);
  addOwnProblems();

  std::map<std::string, Json> now;
  for (const auto& [file, problems] : problems_) {
    Json list = Json::array();
    for (const Problem& problem : problems)
      list.push_back(jsonOf(problem, workbench_, abilities_));
    now[workbench_.uriOf(file)] = list;
    for (const auto& [uri, document] : workbench_.documents())
      if (document.file == file)
        now[uri] = list;
  }
  const auto send = [&](const std::string& uri, const Json& list) {
    Json params{{"uri", uri}, {"diagnostics", list}};
    if (const Document* document = workbench_.document(uri))
      params["version"] = document->version;
    connection_.notify("textDocument/publishDiagnostics", std::move(params));
  };
  for (const auto& [uri, list] : published_)
    if (!now.contains(uri))
      send(uri, Json::array());
  // A client drops diagnostics of a version that it has left behind, so they are sent again for each.
  for (auto& [uri, list] : now) {
    const Document* document = workbench_.document(uri);
    list = Json::array({list, document != nullptr ? document->version : -1});
    if (published_[uri] != list)
      send(uri, list.front());
  }
  published_ = std::move(now);
}

void Publisher::refresh(const char* method, Refresh& state) {
  if (!state.due || state.awaited)
    return;
  state = {.awaited = true};
  connection_.request(method, nullptr, [&state](const std::optional<Json>&) { state.awaited = false; });
}

void Publisher::noticeStaleness() {
  const Analyses::Units units = workbench_.analyses.all();
  const auto current = static_cast<std::size_t>(std::ranges::count_if(units, &WatchedUnit::isCurrent));
  if (std::exchange(current_units_, current) != current)
    resultsChanged();
}

void Publisher::flush() {
  if (problems_due_)
    publishProblems();
  if (abilities_.lens_refresh)
    refresh("workspace/codeLens/refresh", lenses_);
  if (abilities_.hint_refresh)
    refresh("workspace/inlayHint/refresh", hints_);
  if (!workbench_.options.notify_status)
    return;
  if (Json now = status(); now != last_status_)
    connection_.notify("culens/status", last_status_ = std::move(now));
}

Json Publisher::status() const {
  std::vector<std::string> archs;
  PreviewCounts counts;
  bool untrusted = false;
  bool failed = false;
  for (const auto& unit : workbench_.analyses.all()) {
    untrusted = untrusted || !unit->unit().mayCompile();
    failed = failed || unit->problem() || (unit->shown() && unit->shown()->failed());
    counts.previews += unit->previewCounts().previews;
    counts.fallbacks += unit->previewCounts().fallbacks;
    counts.compared += unit->previewCounts().compared;
    counts.disagreements += unit->previewCounts().disagreements;
    for (std::size_t index = 0; unit->shown() && index < unit->shown()->pieces.size(); ++index)
      if (const std::string& arch = unit->shown()->unit().facts->targets[index].arch;
          std::ranges::count(archs, arch) == 0)
        archs.push_back(arch);
  }
  for (const auto& [uri, document] : workbench_.documents())
    if (const FileBinding* binding = workbench_.analyses.bindingOf(document.file))
      failed = failed || binding->problem;
  std::ranges::sort(archs, archBefore);
  const char* state = !workbench_.analyses.isIdle() ? "compiling"
                      : untrusted                   ? "untrusted"
                      : failed                      ? "failed"
                                                    : "idle";
  return {{"state", state},
          {"busy", !workbench_.isIdle()},
          {"revision", revision_},
          {"architectures", archs},
          {"knownArchitectures", knownArchitectureNames()},
          {"previews",
           {{"previews", counts.previews},
            {"fallbacks", counts.fallbacks},
            {"compared", counts.compared},
            {"disagreements", counts.disagreements}}}};
}

std::vector<Problem> Publisher::problemsIn(const fs::path& file) const {
  const auto found = problems_.find(file);
  return found != problems_.end() ? found->second : std::vector<Problem>();
}

} // namespace culens::lsp
