#include "lsp/state/workbench.h"

#include "lsp/rpc/uri.h"

#include <algorithm>

namespace culens::lsp {
namespace {

constexpr std::size_t max_listed_ahead = 24;

bool mentions(const Listing& listing, const SourceLine& line) {
  return std::ranges::any_of(listing.ptx, [&](const Instruction& instruction) {
    return std::ranges::count(instruction.origin, line) > 0;
  });
}

} // namespace

Workbench::Workbench(Options initial, Analyses::Listener listener, std::function<void()> on_listing)
    : options(std::move(initial)), analyses(loop, cache, options, trust, std::move(listener)), dashboards(loop),
      listings_(loop, std::move(on_listing)) {}

void Workbench::open(const std::string& uri, std::string language, std::int64_t version, std::string text) {
  const std::optional<fs::path> path = pathOfUri(uri);
  if (!path)
    return;
  const auto opened =
      documents_.insert_or_assign(uri, Document{uri, resolvePath(*path, "/"), std::move(language), version,
                                                Text(std::make_shared<std::string>(std::move(text)), encoding)});
  analyses.setBuffer(opened.first->second, std::nullopt);
  visit(uri, 0);
}

void Workbench::change(const std::string& uri, std::int64_t version, const std::vector<Change>& changes) {
  const auto found = documents_.find(uri);
  if (found == documents_.end())
    return;
  Document& changed = found->second;
  int line = 0;
  for (const auto& [range, text] : changes) {
    Text next = range ? changed.text.edited({*range, text}) : Text(std::make_shared<std::string>(text), encoding);
    // Clients also send more than has changed, up to the whole text.
    const std::string& before = *changed.text.content();
    const std::string& after = *next.content();
    line = next.rangeOf({std::ranges::mismatch(after, before).in1, after.end()}).start.line;
    changed.text = std::move(next);
  }
  changed.version = version;
  analyses.setBuffer(changed, line + 1);
  visit(uri, line);
  listings_.plan({});
  listings_planned_ = false;
}

void Workbench::close(const std::string& uri) {
  const auto closed = documents_.extract(uri);
  if (!closed)
    return;
  // The same file may be open under another name.
  const auto other =
      std::ranges::find(documents_, closed.mapped().file, [](const auto& entry) { return entry.second.file; });
  if (other != documents_.end())
    analyses.setBuffer(other->second, std::nullopt);
  else
    analyses.closeBuffer(closed.mapped().file);
  if (documents_.empty())
    listings_.forgetAll();
}

void Workbench::addFolder(const std::string& uri) {
  if (const auto path = pathOfUri(uri))
    folder_spellings_[options.choices.workspace_folders.emplace_back(resolvePath(*path, "/"))] = *path;
}

void Workbench::removeFolder(const std::string& uri) {
  if (const auto path = pathOfUri(uri))
    std::erase(options.choices.workspace_folders, resolvePath(*path, "/"));
}

void Workbench::stop() {
  documents_.clear();
  analyses.retireAll();
  listings_.forgetAll();
  dashboards.stopAll();
}

const Document* Workbench::document(const std::string& uri) const {
  const auto found = documents_.find(uri);
  return found != documents_.end() ? &found->second : nullptr;
}

std::string Workbench::uriOf(const fs::path& file) const {
  for (const auto& [uri, open] : documents_)
    if (open.file == file)
      return uri;
  for (const auto& [folder, spelled] : folder_spellings_)
    if (isWithin(file, folder))
      return uriOfPath(spelled / file.lexically_relative(folder));
  return uriOfPath(file);
}

std::vector<ShownUnit> Workbench::shownOf(const Analyses::Units& units) {
  std::vector<ShownUnit> shown;
  for (const auto& unit : units)
    if (unit->shown())
      shown.push_back({unit->unit().request.command.file, unit->shown(), unit->recorded(), unit->isCurrent(),
                       unit->unit().trusted, unit->predicted(), unit->hasCurrentPredictions()});
  return shown;
}

FileView Workbench::viewOf(const Document& document) const {
  return {document.file, document.text, shownOf(analyses.unitsOf(document.file))};
}

bool Workbench::expectsNews(const FileView& view) const {
  const bool has_stale = std::ranges::any_of(view.sites, [](const KernelSite& site) {
    return std::ranges::count(site.rows, Freshness::stale, &Row::freshness) > 0;
  });
  return std::ranges::any_of(analyses.unitsOf(view.file), [&](const auto& unit) {
    // Only the end of a whole compile brings the launches.
    return !unit->isIdle() &&
           (has_stale || !unit->isCurrent() || unit->runs(WatchedUnit::Job::whole) || unit->awaitsPredictions());
  });
}

/// One instantiation of each kernel: the file's own from the line outwards, then those that may use its functions.
std::vector<Row> Workbench::rowsToList(const FileView& view, int line) const {
  std::vector<const KernelSite*> sites;
  for (const KernelSite& site : view.sites)
    if (site.kind == KernelSite::Kind::definition)
      sites.push_back(&site);
  std::ranges::stable_sort(sites, {}, [&](const KernelSite* site) {
    return std::max({0, site->name.start.line - line, line - site->last_line});
  });
  std::vector<Row> rows;
  std::set<std::string_view> families;
  const auto add = [&](const Row& row) {
    if (rows.size() < max_listed_ahead && row.piece() && families.insert(row.kernel().family).second)
      rows.push_back(row);
  };
  for (const KernelSite* site : sites)
    add(site->choose(analyses.kernelInView(), analyses.archInView()));
  for (const bool any_arch : {false, true})
    for (const ShownUnit& unit : view.units)
      for (const KernelResult& result : unit.result->assessment.kernels)
        if (!result.kernel->library && result.kernel->registers &&
            (any_arch || result.kernel->arch == analyses.archInView()))
          add({&unit, &result});
  return rows;
}

LocatedCode Workbench::locateCode(const FileView& view, int line, const OptionalText& kernel,
                                  const OptionalText& arch) {
  const auto located = [&](const Row& row, std::shared_ptr<const Listings::Entry> entry) {
    const bool is_old = row.freshness() == Freshness::stale || row.freshness() == Freshness::preview;
    const bool stale = is_old || (entry && !Listings::isOf(*entry, row));
    listings_.demand(row);
    return LocatedCode{row, std::move(entry), stale};
  };
  analyses.lookAt(kernel, arch);
  if (const KernelSite* site = view.siteAround(line)) {
    const Row& row = site->choose(analyses.kernelInView(), analyses.archInView());
    if (!row.piece())
      return {};
    LocatedCode code = located(row, listings_.find(row));
    // An edit can make another instantiation the worst. Unless that one was asked for, no one should wait for it.
    for (auto other = site->rows.begin(); !code.entry && !kernel && !arch && other != site->rows.end(); ++other)
      if (auto entry = other->piece() ? listings_.find(*other) : nullptr)
        return located(*other, std::move(entry));
    return code;
  }
  for (const Row& row : rowsToList(view, line)) {
    auto entry = listings_.find(row);
    const auto compiled = entry ? view.compiledLine(*row.unit, entry->sources, line) : std::nullopt;
    if (compiled && mentions(entry->listing, *compiled))
      return located(row, std::move(entry));
  }
  return {};
}

void Workbench::visit(const std::string& uri, int line) {
  listings_planned_ = listings_planned_ && uri == last_visit_.first;
  last_visit_ = {uri, line};
}

Clock::time_point Workbench::advance() {
  const Clock::time_point next = analyses.advance();
  if (!listings_planned_ && analyses.isIdle()) {
    listings_planned_ = true;
    if (const Document* visited = document(last_visit_.first); visited != nullptr && options.line_hover)
      listings_.plan(rowsToList(viewOf(*visited), last_visit_.second));
  }
  return next;
}

} // namespace culens::lsp
