#include "analyzer/findings/rules.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"
#include "analyzer/model/prediction_fields.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

#include <set>

namespace culens::web {
namespace {

constexpr std::int64_t default_page_items = 100;
constexpr std::int64_t most_page_items = 1000;
constexpr std::size_t document_bytes_kept = std::size_t{32} << 20;
constexpr std::size_t kernel_results_kept = 50'000;

struct Route {
  std::string_view path;
  std::string_view parameters; ///< Divided by blanks.
  std::string (*answer)(const Call&);
};

constexpr auto all_routes = std::to_array<Route>({
    {"status", "", routes::status},
    {"runs", "branch offset limit", routes::runs},
    {"runs/{run}", "base", routes::run},
    {"runs/{run}/findings", "severity rule offset limit", routes::findings},
    {"runs/{run}/kernels", "search arch sort reverse offset limit", routes::kernels},
    {"runs/{run}/table", "search arch sort reverse rows fold open metric offset limit", routes::table},
    {"runs/{run}/gpus", "search offset limit", routes::gpus},
    {"runs/{run}/kernels/{kernel}", "", routes::kernel},
    {"runs/{run}/kernels/{kernel}/source", "file", routes::source},
    {"runs/{run}/kernels/{kernel}/code", "arch", routes::code},
    {"runs/{run}/kernels/{kernel}/prediction", "arch gpu", routes::prediction},
    {"runs/{run}/units", "failed offset limit", routes::units},
    {"runs/{run}/units/{unit}", "", routes::unit},
    {"runs/{run}/build", "limit", routes::build},
    {"runs/{run}/timeline", "offset limit", routes::timeline},
    {"runs/{run}/code-size", "arch offset limit", routes::codeSize},
    {"compare", "base head base_arch head_arch thorough effect search offset limit", routes::compare},
    {"compare/code", "base head base_arch head_arch base_kernel head_kernel form", routes::compareCode},
    {"compare/{list}", "base head base_arch head_arch thorough offset limit", routes::compareList},
    {"history", "branch arch like offset limit", routes::history},
    {"kernels/{kernel}/history", "branch offset limit", routes::kernelHistory},
    {"occupancy", "arch block registers shared dynamic_shared barriers max_threads opted_in", routes::occupancy},
});

/// What the path has in the places of the pattern's `{names}`; absent if it does not fit.
std::optional<std::map<std::string_view, std::string>> match(std::string_view pattern,
                                                             std::span<const std::string> path) {
  const std::vector<std::string_view> parts = split(pattern, '/');
  if (parts.size() != path.size())
    return std::nullopt;
  std::map<std::string_view, std::string> values;
  for (std::size_t index = 0; index < parts.size(); ++index)
    if (parts[index].starts_with('{'))
      values[between(parts[index], "{", "}")] = path[index];
    else if (parts[index] != path[index])
      return std::nullopt;
  return values;
}

void checkParameters(const Route& route, const Url& url) {
  for (const auto& [name, value] : url.parameters)
    if (name != "token" && std::ranges::count(split(route.parameters, ' '), name) == 0)
      throw HttpError(HttpStatus::bad_request, "{} has no parameter '{}'; it takes {}", route.path, name,
                      route.parameters.empty() ? "none" : replaceAll(route.parameters, " ", ", "));
}

} // namespace

ApiCaches::ApiCaches()
    : documents(document_bytes_kept, [](const std::string& text) { return text.size(); }),
      selections(kernel_results_kept, weightOf), comparisons(kernel_results_kept, weightOf),
      gpu_rows(kernel_results_kept, weightOf) {}

Api::Api(StoreWatcher& store) : store_(store), caches_(std::make_unique<ApiCaches>()) {}

Api::~Api() = default;

std::string Api::answer(const Url& url) {
  if (url.segments.size() > 2 && url.segments[1] == "v1")
    for (const Route& route : all_routes)
      if (auto path = match(route.path, std::span(url.segments).subspan(2))) {
        checkParameters(route, url);
        return route.answer({url, std::move(*path), store_, *caches_, store_.catalog()});
      }
  throw HttpError(HttpStatus::not_found, "there is no such route; docs/api.md lists those under /api/v1/");
}

std::string errorJson(HttpStatus status, const std::string& message) {
  return dumpJson({{"error", {{"status", static_cast<int>(status)}, {"message", message}}}});
}

const CatalogEntry& Call::run(const std::string& name) const {
  if (catalog->runs.empty())
    throw HttpError(HttpStatus::not_found, "{} holds no run yet; run `culens analyze` first",
                    catalog->database.string());
  return *catalog->find(choose(name, nullptr).id);
}

std::optional<RunChoice> Call::baseOf(const CatalogEntry& head) const {
  const OptionalText name = url.text("base");
  return name ? choose(*name, &head) : catalog->baseOf(head);
}

RunChoice Call::choose(const std::string& name, const CatalogEntry* head) const {
  try {
    return catalog->named(name, head);
  } catch (const Error& failure) {
    throw HttpError(HttpStatus::not_found, "{}", failure.what());
  }
}

std::vector<std::string> Call::archs(std::string_view parameter) const {
  std::vector<std::string> names;
  for (const std::string& word : url.list(parameter)) {
    const std::optional<Arch> parsed = parseArch(word);
    if (!parsed)
      throw HttpError(HttpStatus::bad_request, "'{}' is no architecture; write one such as sm_90, 90 or 9.0",
                      word);
    names.push_back(parsed->name());
  }
  return names;
}

OptionalText Call::arch(std::string_view parameter) const {
  const std::vector<std::string> names = archs(parameter);
  if (names.size() > 1)
    throw HttpError(HttpStatus::bad_request, "{} takes one architecture here", parameter);
  return names.empty() ? std::nullopt : OptionalText(names.front());
}

KernelSearch Call::search(std::initializer_list<const Assessment*> searched) const {
  return fromRequest([&] { return KernelSearch(url.text("search").value_or(""), searched); });
}

std::string Call::paged(Json head, std::size_t total, const std::function<Json(std::size_t)>& item) const {
  const auto offset = static_cast<std::size_t>(url.integer("offset", 0, INT32_MAX).value_or(0));
  const auto limit =
      static_cast<std::size_t>(url.integer("limit", 0, most_page_items).value_or(default_page_items));
  head["total"] = total;
  head["offset"] = offset;
  head["limit"] = limit;
  std::string items = "[";
  for (std::size_t index = offset; index < std::min(total, offset + limit); ++index)
    items.append(index > offset ? "," : "").append(dumpJson(item(index)));
  return withMember(dumpJson(head), "items", items += ']');
}

std::string Call::remembered(const CatalogEntry& run, const std::function<std::string()>& make) const {
  return *caches.documents.get(run.stamp + dumpJson(Json::array({url.segments, url.parameters})), make);
}

std::string withMember(std::string object, std::string_view key, std::string_view value) {
  object.pop_back();
  return object.append(object.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value).append("}");
}

Json runJson(const CatalogEntry& run) {
  Json json = toJson(run.info());
  json.update(toJson(run.summary.counts));
  json["finished_units"] = run.finished_units;
  json["running"] = run.running;
  json["partial"] = run.partial;
  json["commit_subject"] = run.commit ? Json(run.commit->subject) : Json();
  json["commit_author"] = run.commit ? Json(run.commit->author) : Json();
  json["committed_at"] = run.commit ? Json(run.commit->committed_at) : Json();
  return json;
}

Json previousJson(const RunCatalog& catalog, const CatalogEntry& run) {
  const std::optional<RunChoice> base = catalog.baseOf(run);
  return base ? Json(base->id) : Json();
}

Json numberJson(std::optional<double> value) {
  return value && std::trunc(*value) == *value ? Json(static_cast<std::int64_t>(*value)) : toJson(value);
}

Json figuresJson(const KernelResult& result) {
  Json json = Json::object();
  for (const Metric& metric : allMetrics())
    json[metric.key] = numberJson(metric.readAsListed(result));
  return json;
}

Json labelsJson(const KernelResult& result) {
  return {{"short_name", shortNameOf(result)},
          {"upper_bound", result.occupancy && result.occupancy->upper_bound},
          {"assumptions", result.prediction != nullptr ? toJson(result.prediction->assumptions) : Json::array()}};
}

std::vector<std::string> archsOf(const Assessment& assessment) {
  std::set<std::string_view> names;
  for (const KernelResult& result : assessment.kernels)
    names.insert(result.kernel->arch);
  std::vector<std::string> archs(names.begin(), names.end());
  std::ranges::sort(archs, archBefore);
  return archs;
}

std::vector<const KernelResult*> resultsOf(const Assessment& assessment, const std::string& kernel) {
  const auto with_id = [&](const std::string& id) {
    std::vector<const KernelResult*> found;
    for (const KernelResult& result : assessment.kernels)
      if (result.kernel->id == id)
        found.push_back(&result);
    std::ranges::stable_sort(found, archBefore,
                             [](const KernelResult* result) { return std::string_view(result->kernel->arch); });
    return found;
  };
  if (auto found = with_id(kernel); !found.empty())
    return found;
  std::set<std::string> ids;
  for (const KernelResult& result : findKernels(assessment.kernels, kernel))
    ids.insert(result.kernel->id);
  if (ids.empty())
    throw HttpError(HttpStatus::not_found,
                    "run {} has no kernel '{}'; it may be in another run, or have been renamed",
                    assessment.run->info.id, kernel);
  if (ids.size() > 1)
    throw HttpError(HttpStatus::bad_request, "'{}' names {} kernels; give one's id or its whole name", kernel,
                    ids.size());
  return with_id(*ids.begin());
}

const KernelResult& resultOf(const Assessment& assessment, const std::string& kernel, const OptionalText& arch) {
  const std::vector<const KernelResult*> results = resultsOf(assessment, kernel);
  const KernelResult* chosen = nullptr;
  for (const KernelResult* result : results)
    if (arch ? chosen == nullptr && result->kernel->arch == *arch : chosen == nullptr || result->kernel->registers)
      chosen = result;
  if (chosen == nullptr)
    throw HttpError(HttpStatus::not_found, "run {} has {} for other architectures than {}",
                    assessment.run->info.id, results.front()->kernel->name, arch.value_or(""));
  return *chosen;
}

} // namespace culens::web
