#pragma once

// What the routes share. Slow to compile: for this folder's source files only.

#include "analyzer/query/kernel_search.h"
#include "analyzer/report/json/json_values.h"
#include "web/api.h"

namespace culens::web {

struct Selection;
struct Compared;
struct GpuRows;

/// Keys hold the stamps of the runs that a value comes from, so nothing is ever invalidated.
struct ApiCaches {
  ApiCaches();

  Memo<std::string> documents;
  Memo<Selection> selections;
  Memo<Compared> comparisons;
  Memo<GpuRows> gpu_rows;
};

// In kernel results, since that is what each keeps in memory.
[[nodiscard]] std::size_t weightOf(const Selection& selection);
[[nodiscard]] std::size_t weightOf(const Compared& compared);
[[nodiscard]] std::size_t weightOf(const GpuRows& rows);

/// One request to one route.
struct Call {
  const Url& url;
  std::map<std::string_view, std::string> path; ///< What stood for `{run}` and the like.
  StoreWatcher& store;
  ApiCaches& caches;
  std::shared_ptr<const RunCatalog> catalog;

  /// By its id, `latest`, a label or a git revision.
  [[nodiscard]] const CatalogEntry& run(const std::string& name) const;
  [[nodiscard]] const CatalogEntry& run() const { return run(path.at("run")); }
  /// What the parameter `base` names as the base of `head`, or else its default base.
  [[nodiscard]] std::optional<RunChoice> baseOf(const CatalogEntry& head) const;
  [[nodiscard]] RunChoice choose(const std::string& name, const CatalogEntry* head) const;
  /// The parameter's architectures, by their usual names.
  [[nodiscard]] std::vector<std::string> archs(std::string_view parameter = "arch") const;
  [[nodiscard]] OptionalText arch(std::string_view parameter = "arch") const;

  /// The parameter `search`.
  [[nodiscard]] KernelSearch search(std::initializer_list<const Assessment*> searched) const;

  /// `head`, with `total`, `offset`, `limit` and the `items` that the request asks for.
  [[nodiscard]] std::string paged(Json head, std::size_t total,
                                  const std::function<Json(std::size_t)>& item) const;
  /// Keeps what `make` gives for this address, while the run stays as it is.
  [[nodiscard]] std::string remembered(const CatalogEntry& run, const std::function<std::string()>& make) const;
};

/// Runs what reads a parameter's text, and blames the request for what it throws.
template <class Read>
auto fromRequest(const Read& read) {
  try {
    return read();
  } catch (const Error& failure) {
    throw HttpError(HttpStatus::bad_request, "{}", failure.what());
  }
}

/// The object's text, with one more member whose value is JSON text already. A large value is best added so,
/// since a growing ordered object copies its members.
[[nodiscard]] std::string withMember(std::string object, std::string_view key, std::string_view value);

[[nodiscard]] Json runJson(const CatalogEntry& run);
/// The id of the default base; null if there is none.
[[nodiscard]] Json previousJson(const RunCatalog& catalog, const CatalogEntry& run);
/// Every metric by its key.
[[nodiscard]] Json figuresJson(const KernelResult& result);
/// What has to be shown beside a result's figures: its `short_name`, whether its occupancy is an `upper_bound`,
/// and the `assumptions` that its bound rests on.
[[nodiscard]] Json labelsJson(const KernelResult& result);
/// A whole number without a fraction.
[[nodiscard]] Json numberJson(std::optional<double> value);
[[nodiscard]] std::vector<std::string> archsOf(const Assessment& assessment);
/// The results of the kernel with this id or name, by architecture.
[[nodiscard]] std::vector<const KernelResult*> resultsOf(const Assessment& assessment, const std::string& kernel);
/// With no `arch`, the newest one that has figures.
[[nodiscard]] const KernelResult& resultOf(const Assessment& assessment, const std::string& kernel,
                                           const OptionalText& arch);

namespace routes {

std::string status(const Call& call);
std::string runs(const Call& call);
std::string run(const Call& call);
std::string findings(const Call& call);
std::string history(const Call& call);

std::string kernels(const Call& call);
std::string table(const Call& call);
std::string gpus(const Call& call);

std::string kernel(const Call& call);
std::string source(const Call& call);
std::string code(const Call& call);
std::string prediction(const Call& call);
std::string kernelHistory(const Call& call);
std::string occupancy(const Call& call);

std::string units(const Call& call);
std::string unit(const Call& call);
std::string build(const Call& call);
std::string timeline(const Call& call);
std::string codeSize(const Call& call);

std::string compare(const Call& call);
std::string compareCode(const Call& call);
std::string compareList(const Call& call);

} // namespace routes
} // namespace culens::web
