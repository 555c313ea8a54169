// The requests that only read: hover, lenses, hints and the code of a line.

#include "analyzer/support/digest.h"
#include "lsp/features/annotations.h"
#include "lsp/features/hover.h"
#include "lsp/features/predictions.h"
#include "lsp/features/summaries.h"
#include "lsp/session.h"

#include <algorithm>

namespace culens::lsp {
namespace {

using ViewHandler = std::function<Answer(const Document&, const FileView&)>;

Answer withView(Session& session, const Json& params, const ViewHandler& answer) {
  const Document* document = session.workbench.document(readUri(params));
  if (document == nullptr)
    return Json();
  if (!session.workbench.analyses.isReady(document->file))
    return std::nullopt;
  return answer(*document, session.workbench.viewOf(*document));
}

Json hoverJson(const Session& session, const Markup& page, const Range& range) {
  return {{"contents", {{"kind", session.abilities.markdown ? "markdown" : "plaintext"}, {"value", page.text()}}},
          {"range", jsonOf(range)}};
}

std::size_t unitsNotShown(const Session& session, const FileView& view) {
  const FileBinding* binding = session.workbench.analyses.bindingOf(view.file);
  return binding != nullptr ? binding->includers -
                                  std::min(binding->includers, binding->compiled.size() + binding->recorded.size())
                            : 0;
}

/// The choices that a pane can offer in place of the row.
void addAlternatives(const KernelSite* site, const Row& shown, Json& answer) {
  std::map<std::string_view, std::string_view> ids_by_name;
  std::vector<std::string> archs;
  for (const Row& row : site != nullptr ? site->rows : std::vector{shown}) {
    ids_by_name.emplace(row.kernel().name, row.kernel().id);
    if (row.kernel().name == shown.kernel().name && std::ranges::count(archs, row.kernel().arch) == 0)
      archs.push_back(row.kernel().arch);
  }
  std::ranges::sort(archs, archBefore);
  answer["architectures"] = archs;
  for (const auto& [name, id] : ids_by_name)
    answer["instantiations"].push_back({{"id", id}, {"name", name}});
}

} // namespace

Answer hover(Session& session, const Json& params) {
  const Position position = readPosition(params.at("position"));
  return withView(session, params, [&](const Document& document, const FileView& view) -> Answer {
    session.workbench.visit(document.uri, position.line);
    Markup page(session.abilities.markdown);
    if (const KernelSite* site = view.siteNamedAt(position)) {
      writeKernelHover(page, *site, unitsNotShown(session, view));
      return hoverJson(session, page, site->name);
    }
    const Range line = view.text.rangeOfLine(position.line);
    const KernelSite* around = view.siteAround(position.line);
    if (!session.workbench.options.line_hover || position < line.start || position >= line.end ||
        (around != nullptr && around->kind != KernelSite::Kind::definition))
      return Json();
    const LocatedCode code = session.workbench.locateCode(view, position.line, std::nullopt, std::nullopt);
    if (code.row && !code.entry)
      return std::nullopt;
    const auto compiled =
        code.row ? view.compiledLine(*code.row->unit, code.entry->sources, position.line) : std::nullopt;
    const bool has_accesses = writeAccesses(page, view, position.line, session.workbench.analyses.kernelInView(),
                                            !compiled || code.stale);
    const bool has_code = compiled && writeLineHover(page, *code.row, code.entry->listing, *compiled, code.stale);
    return has_accesses || has_code ? hoverJson(session, page, line) : Json();
  });
}

Answer codeLenses(Session& session, const Json& params) {
  return withView(session, params, [](const Document& document, const FileView& view) {
    Json lenses = Json::array();
    for (const Lens& lens : lensesOf(view)) {
      const Json subject{{"uri", document.uri}, {"line", lens.range.start.line}, {"arch", orNull(lens.arch)}};
      lenses.push_back(
          {{"range", jsonOf(lens.range)},
           {"command",
            {{"title", lens.title}, {"command", "culens.showSass"}, {"arguments", Json::array({subject})}}}});
    }
    return lenses;
  });
}

Answer inlayHints(Session& session, const Json& params) {
  const Range range = readRange(params.at("range"));
  return withView(session, params, [&](const Document&, const FileView& view) -> Answer {
    // A client that cannot be told to ask again, such as Helix, keeps this answer until the next edit. It applies
    // a late answer to the text that it has by then, so the request may wait through further edits.
    if (!session.abilities.hint_refresh && !session.request_is_overdue && session.workbench.expectsNews(view))
      return std::nullopt;
    Json hints = Json::array();
    for (const Hint& hint : hintsOf(view, range, !session.abilities.lenses))
      hints.push_back({{"position", jsonOf(hint.position)}, {"label", hint.label}, {"paddingLeft", true}});
    return hints;
  });
}

Answer code(Session& session, const Json& params) {
  const int line = readPosition(params.at("position")).line;
  const Json& what = params.at("what");
  if (what != "ptx" && what != "sass")
    throw RpcError(ErrorCode::invalid_params, R"("what" has to be "ptx" or "sass")");
  return withView(session, params, [&](const Document& document, const FileView& view) -> Answer {
    session.workbench.visit(document.uri, line);
    const LocatedCode code = session.workbench.locateCode(view, line, readText(valueAt(params, {"kernel"})),
                                                          readText(valueAt(params, {"arch"})));
    if (!code.row)
      return Json();
    if (!code.entry)
      return std::nullopt;
    const Kernel& kernel = code.row->kernel();
    CodePage page = codePage(view, *code.row, *code.entry, what == "sass", line);
    const Digest digest = digestOf(page.text);
    Json answer{{"kernel", kernel.id},
                {"name", kernel.name},
                {"label", instantiationText(*code.row->result, true)},
                {"arch", kernel.arch},
                {"stale", code.stale},
                {"digest", digest},
                {"highlighted", page.highlighted},
                {"sourceLines", page.source_lines}};
    if (valueAt(params, {"known"}) != digest)
      answer["text"] = std::move(page.text);
    addAlternatives(view.siteAround(line), *code.row, answer);
    return answer;
  });
}

} // namespace culens::lsp
