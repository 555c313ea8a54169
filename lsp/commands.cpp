// The commands, and the code actions that lead to them.

#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/support/uri.h"
#include "lsp/features/predictions.h"
#include "lsp/features/source_edits.h"
#include "lsp/features/summaries.h"
#include "lsp/rpc/uri.h"
#include "lsp/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culens::lsp {
namespace {

constexpr std::size_t max_choices = 3;

/// What a command is about. Without arguments, that is where the user was last seen.
struct Subject {
  const Document& document;
  int line = 0;
  OptionalText kernel;
  OptionalText arch;
};

Subject subjectOf(Session& session, const Json& argument) {
  const auto& [last_uri, last_line] = session.workbench.lastVisit();
  const Document* document = session.workbench.document(readText(valueAt(argument, {"uri"})).value_or(last_uri));
  if (document == nullptr)
    throw Error("open a CUDA file first");
  const Json& line = valueAt(argument, {"line"});
  return {*document, line.is_null() ? last_line : readPosition({{"line", line}, {"character", 0U}}).line,
          readText(valueAt(argument, {"kernel"})), readText(valueAt(argument, {"arch"}))};
}

const Row& rowOf(Session& session, const FileView& view, const Subject& subject) {
  const KernelSite* site = view.siteAround(subject.line);
  if (site == nullptr)
    throw Error("there is no compiled kernel at this line");
  Analyses& analyses = session.workbench.analyses;
  analyses.lookAt(subject.kernel, subject.arch);
  return site->choose(analyses.kernelInView(), analyses.archInView());
}

std::shared_ptr<WatchedUnit> unitOf(const Session& session, const Row& row) {
  const Analyses::Units units = session.workbench.analyses.all();
  return *std::ranges::find(units, row.unit->result, &WatchedUnit::shown);
}

void showDocument(Session& session, const Json& params, const std::string& otherwise) {
  if (session.abilities.show_document)
    session.connection.request("window/showDocument", params);
  else
    session.connection.show(MessageType::info, otherwise);
}

Answer showCode(Session& session, const Json& argument, const std::string& what) {
  const Subject subject = subjectOf(session, argument);
  const Answer page =
      code(session, {{"textDocument", {{"uri", subject.document.uri}}},
                     {"position", {{"line", static_cast<unsigned>(subject.line)}, {"character", 0U}}},
                     {"what", what},
                     {"kernel", orNull(subject.kernel)},
                     {"arch", orNull(subject.arch)}});
  if (!page)
    return std::nullopt;
  if (page->is_null())
    throw Error("no compiled kernel has code from this line");
  if (!session.code_folder)
    session.code_folder.emplace();
  // A name of its own for each text, since editors do not read a file again that they have open.
  std::string name = page->at("label").get<std::string>();
  name.erase(std::ranges::find_if_not(name, isIdentifierByte), name.end());
  const fs::path file =
      session.code_folder->path() /
      fmt::format("{:.64}-{:.6}.{}", name, page->at("digest").get<std::string>(), what == "ptx" ? "ptx" : "cuasm");
  writeFile(file, page->at("text").get<std::string>());
  const Json& highlighted = page->at("highlighted");
  const Position first{highlighted.empty() ? 0 : highlighted.front().get<int>()};
  Json place{{"uri", uriOfPath(file)}, {"takeFocus", true}, {"selection", jsonOf(Range{first, first})}};
  showDocument(session, place, fmt::format("the code is at {}:{}", file.string(), first.line + 1));
  return place;
}

Answer openDashboard(Session& session, const Json& argument) {
  const Subject subject = subjectOf(session, argument);
  const FileView view = session.workbench.viewOf(subject.document);
  const Row& row = rowOf(session, view, subject);
  const auto is_this = [&](const KernelResult& result) { return result.kernel->id == row.kernel().id; };
  const OptionalText& configured = session.workbench.options.dashboard_url;
  const LiveResult* recorded = row.unit->recorded.get();
  if (!configured && (recorded == nullptr || std::ranges::none_of(recorded->assessment.kernels, is_this)))
    throw Error("the dashboard shows recorded runs, and none has {}; run `culens analyze` first",
                row.kernel().family);
  if (!configured && !row.unit->trusted)
    throw Error("the dashboard is started only for a trusted project; run `culens serve` yourself, or the command "
                "culens.trust");

  // The id is of the history, which may be anyone's, and so is escaped.
  std::string path =
      fmt::format("/kernels/{}?arch={}", percentEncoded(row.kernel().id), percentEncoded(row.kernel().arch));
  if (!configured)
    path += fmt::format("&run={}", recorded->assessment.run->info.id);
  if (const std::string token = environmentValue("CULENS_TOKEN"); !configured && !token.empty())
    path += "&token=" + percentEncoded(token);
  const Dashboards::Receiver open = [&session, path](const OptionalText& origin, const std::string& failure) {
    if (origin)
      showDocument(session, {{"uri", *origin + path}, {"external", true}}, "the kernel is at " + *origin + path);
    else
      session.connection.show(MessageType::error, failure);
  };
  if (configured)
    open(configured->substr(0, configured->find_last_not_of('/') + 1), "");
  else
    session.workbench.dashboards.open(*unitOf(session, row)->unit().project, open);
  return Json();
}

void useArchs(Session& session, const Json& names) {
  if (const auto mistakes = readSettings({{"architectures", names}}, session.workbench.options); !mistakes.empty())
    throw Error("{}", mistakes.front());
  session.workbench.analyses.reconsider();
}

Answer chooseArchitectures(Session& session, const Json& argument) {
  if (const Json& names = valueAt(argument, {"architectures"}); !names.is_null()) {
    useArchs(session, names);
    return Json();
  }
  std::vector<std::string> choices = knownArchitectureNames();
  choices.insert(choices.begin(), "The project's own");
  session.connection.ask(MessageType::info, "compile for which architecture?", choices,
                         [&session, choices](std::size_t choice) {
                           useArchs(session, choice == 0 ? Json::array() : Json::array({choices[choice]}));
                         });
  return Json();
}

Answer trust(Session& session, const Json& argument) {
  const FileBinding* binding = session.workbench.analyses.bindingOf(subjectOf(session, argument).document.file);
  if (binding == nullptr || !binding->project)
    throw Error("this file is in no project");
  if (session.workbench.trust.of_workspace == false)
    throw Error("the editor does not trust this workspace; change that there");
  // Choosing the code action is the answer. Some editors cannot ask questions.
  if (valueAt(argument, {"confirmed"}) == true) {
    session.workbench.trust.remember(binding->project->project.root, true);
    session.workbench.analyses.reconsider();
  } else {
    session.askForTrust(*binding->project);
  }
  return Json();
}

struct VerifiedAttribute {
  std::string attribute;
  std::string outcome;
  std::vector<TextEdit> edits;
};

/// The trials of the last tuning that are worth having, if it was of this site and still holds.
std::vector<VerifiedAttribute> verifiedAttributes(const Session& session, const FileView& view,
                                                  const KernelSite& site) {
  if (!session.tuned || site.kind != KernelSite::Kind::definition)
    return {};
  const Tuning& tuning = session.tuned->tuning;
  const Row& row = site.choose(tuning.kernel, tuning.arch);
  if (row.kernel().id != tuning.kernel || !row.unit->current || row.unit->result != session.tuned->result.lock())
    return {};
  std::vector<VerifiedAttribute> verified;
  for (const Trial& trial : tuning.trials) {
    if (!trial.on_frontier || !trial.attribute || !trial.occupancy)
      continue;
    AttributeEdits edit = attributeEdits(view.text, site.name.start, *trial.attribute);
    // Bounds that come out of a macro would stay, and clash with the new ones.
    if (edit.edits.empty() || (row.kernel().max_threads && !edit.replaces))
      continue;
    const std::int64_t spills = trial.spill_stores.value_or(0) + trial.spill_loads.value_or(0);
    const std::string outcome = fmt::format(
        "{} regs, {}, {}{}", figureText(trial.registers),
        spills > 0 ? "spills " + formatBytes(spills) : "no spills", percentText(trial.occupancy->fraction),
        trial.occupancy->block_source == LaunchSource::assumed ? " (block assumed)" : "");
    verified.insert(&trial == tuning.withoutSpills() ? verified.begin() : verified.end(),
                    {*trial.attribute, outcome, std::move(edit.edits)});
  }
  return verified;
}

void offerTuning(Session& session, const std::string& uri, int line) {
  const Document* document = session.workbench.document(uri);
  if (document == nullptr)
    return;
  const FileView view = session.workbench.viewOf(*document);
  const KernelSite* site = view.siteAround(line);
  std::vector<VerifiedAttribute> verified =
      site != nullptr ? verifiedAttributes(session, view, *site) : std::vector<VerifiedAttribute>();
  const Tuning& tuning = session.tuned->tuning;
  const std::string subject = fmt::format("{} on {}", tuning.short_name, tuning.arch);
  if (verified.empty() || !session.abilities.apply_edit) {
    std::vector<std::string> better;
    for (const Trial& trial : tuning.trials)
      if (trial.on_frontier && trial.attribute)
        better.push_back(*trial.attribute);
    session.connection.show(MessageType::info,
                            better.empty() ? "no bounds that were tried improve on " + subject
                                           : fmt::format("worth having for {}: {}", subject, join(better, ", ")));
    return;
  }
  verified.resize(std::min(verified.size(), max_choices));
  std::vector<std::string> choices;
  choices.reserve(verified.size());
  for (const VerifiedAttribute& choice : verified)
    choices.push_back(choice.attribute + ": " + choice.outcome);
  session.connection.ask(MessageType::info, fmt::format("these were verified for {}. Apply one?", subject),
                         choices, [&session, uri, verified, version = document->version](std::size_t choice) {
                           const Document* now = session.workbench.document(uri);
                           if (now == nullptr || now->version != version)
                             throw Error("the file has changed since it was tuned");
                           session.connection.request(
                               "workspace/applyEdit",
                               {{"label", verified[choice].attribute},
                                {"edit", workspaceEdit(*now, verified[choice].edits, session.abilities)}});
                         });
}

Answer tune(Session& session, const Json& argument) {
  const Subject subject = subjectOf(session, argument);
  const FileView view = session.workbench.viewOf(subject.document);
  const Row& row = rowOf(session, view, subject);
  const std::shared_ptr<WatchedUnit> unit = unitOf(session, row);
  if (!unit->compiles() || !row.piece())
    throw Error("{} is not compiled here; open it, in a trusted project", row.result->unit->name.display());
  if (!unit->isSettled())
    throw Error("tuning starts from a finished compile; save the file and try again when that has ended");
  session.stopTuning();
  const auto stop = session.tuning = std::make_shared<Cancellation>();
  const std::string work = fmt::format("tune {}", fmt::ptr(stop.get()));
  const ProgressListener on_progress = [&session, stop, work,
                                        title = "Tuning " + row.kernel().family](const Progress& progress) {
    session.workbench.loop.post([&session, stop, work, title, progress] {
      session.reportWork(work, {title, counted(progress.finished_units, "trial") + " done", progress.fraction,
                                [stop] { stop->request(); }});
    });
  };
  on_progress({});
  session.workbench.loop.start(
      [&session, stop, work, on_progress, live = unit->unit(), result = unit->shown(), kernel = row.result,
       uri = subject.document.uri, line = subject.line]() -> std::function<void()> {
        return [&session, stop, work, result, uri, line,
                tuning = tuneLive(session.workbench.cache, live, *result, *kernel, *stop, on_progress)] {
          session.connection.endWork(work);
          if (stop->requested())
            return;
          session.tuned = {result, tuning};
          offerTuning(session, uri, line);
        };
      },
      [&session, stop, work](const std::string& reason) {
        session.connection.endWork(work);
        if (!stop->requested())
          session.connection.show(MessageType::error, reason);
      });
  return Json();
}

using CommandHandler = Answer (*)(Session&, const Json& argument);

const std::map<std::string, CommandHandler> commands{
    {"culens.showPtx", [](Session& session, const Json& argument) { return showCode(session, argument, "ptx"); }},
    {"culens.showSass",
     [](Session& session, const Json& argument) { return showCode(session, argument, "sass"); }},
    {"culens.openDashboard", openDashboard},
    {"culens.chooseArchitectures", chooseArchitectures},
    {"culens.tune", tune},
    {"culens.trust", trust}};

bool isHelpedByTuning(const std::string& rule) {
  return rule == nameOf(Rule::register_spill) || rule == nameOf(Rule::occupancy_cliff) ||
         rule == nameOf(Rule::low_occupancy);
}

class ActionList {
public:
  ActionList(Session& session, const Document& document, const Json& only)
      : session_(session), document_(document), only_(only) {}

  void addEdit(const std::string& title, const std::vector<TextEdit>& edits, const Problem* problem = nullptr) {
    add({{"title", title}, {"edit", workspaceEdit(document_, edits, session_.abilities)}}, "quickfix", problem);
  }

  void addCommand(const std::string& title, const char* command, const std::string& kind, int line,
                  const Problem* problem = nullptr) {
    Json subject{{"uri", document_.uri}, {"line", line}};
    if (problem != nullptr && problem->code == "untrusted")
      subject["confirmed"] = true;
    add({{"title", title},
         {"command", {{"title", title}, {"command", command}, {"arguments", Json::array({subject})}}}},
        kind, problem);
  }

  Json actions = Json::array();

private:
  void add(Json action, const std::string& kind, const Problem* problem) {
    const auto covers = [&](const Json& wanted) {
      return (kind + ".").starts_with(wanted.get<std::string>() + ".");
    };
    if (!only_.empty() && std::none_of(only_.begin(), only_.end(), covers))
      return;
    action["kind"] = kind;
    if (problem != nullptr)
      action["diagnostics"].push_back(jsonOf(*problem, session_.workbench, session_.abilities));
    actions.push_back(std::move(action));
  }

  Session& session_;
  const Document& document_;
  const Json& only_;
};

} // namespace

std::vector<std::string> commandNames() {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const auto& [name, run] : commands)
    names.push_back(name);
  return names;
}

Answer executeCommand(Session& session, const Json& params) {
  const auto command = commands.find(params.at("command"));
  if (command == commands.end())
    throw RpcError(ErrorCode::invalid_params, "there is no such command; there are " + join(commandNames(), ", "));
  const Json& arguments = valueAt(params, {"arguments"});
  return command->second(session, arguments.empty() ? Json() : arguments.at(0));
}

Answer codeActions(Session& session, const Json& params) {
  const Range range = readRange(params.at("range"));
  const Document* document = session.workbench.document(readUri(params));
  if (document == nullptr)
    return Json();
  session.publisher.flush();
  session.workbench.visit(document->uri, range.start.line);
  const FileView view = session.workbench.viewOf(*document);
  const KernelSite* site = view.siteAround(range.start.line);
  ActionList list(session, *document, valueAt(params, {"context", "only"}));

  for (const VerifiedAttribute& verified :
       site != nullptr ? verifiedAttributes(session, view, *site) : std::vector<VerifiedAttribute>())
    list.addEdit(
        fmt::format("Apply {}: {} on {}", verified.attribute, verified.outcome, session.tuned->tuning.arch),
        verified.edits);
  const std::vector<Problem> problems = session.publisher.problemsIn(document->file);
  for (const PaddingEdit& padding : paddingEdits(view, range)) {
    const auto conflict = std::ranges::find_if(problems, [&](const Problem& problem) {
      return problem.code == nameOf(Rule::bank_conflict) && problem.range.start.line == padding.access_line;
    });
    list.addEdit(padding.title, {padding.edit}, conflict != problems.end() ? &*conflict : nullptr);
  }
  const std::string tune_title = "Tune the launch bounds";
  const auto is_tunable = [](const Row& row) { return canBeTuned(*row.result); };
  bool wants_tuning = site != nullptr && std::ranges::any_of(site->rows, is_tunable);
  for (const Problem& problem : problems) {
    const int line = problem.range.start.line;
    if (line < range.start.line || line > range.end.line)
      continue;
    if (problem.code == "untrusted")
      list.addCommand("Trust this project and run its compile commands", "culens.trust", "quickfix", line,
                      &problem);
    if (!problem.is_finding)
      continue;
    if (isHelpedByTuning(*problem.code) && std::exchange(wants_tuning, false))
      list.addCommand(tune_title, "culens.tune", "quickfix", range.start.line, &problem);
    // These are about a whole kernel, and stand at whichever of its lines is worst on some architecture.
    const KernelSite* kernel = view.siteAround(line);
    const bool for_kernel =
        kernel != nullptr && kernel->kind == KernelSite::Kind::definition &&
        (problem.code == nameOf(Rule::register_spill) || problem.code == nameOf(Rule::local_memory));
    list.addEdit("Silence " + *problem.code + (for_kernel ? " in this kernel" : " here"),
                 {silencingEdit(view.text, for_kernel ? kernel->name.start.line : line, *problem.code)}, &problem);
  }
  if (site != nullptr) {
    // Source actions light no bulb, which would otherwise stand on every line of a kernel.
    const int line = range.start.line;
    if (wants_tuning && site->kind != KernelSite::Kind::use)
      list.addCommand(tune_title, "culens.tune", "source.culens", line);
    list.addCommand("Show the SASS", "culens.showSass", "source.culens", line);
    list.addCommand("Show the PTX", "culens.showPtx", "source.culens", line);
    list.addCommand("Open the kernel in the dashboard", "culens.openDashboard", "source.culens", line);
    list.addCommand("Choose the architecture", "culens.chooseArchitectures", "source.culens", line);
  }
  return std::move(list.actions);
}

} // namespace culens::lsp
