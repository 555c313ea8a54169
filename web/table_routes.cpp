// A run's kernels, searched and sorted: as plain results, and as the rows of a table that folds them.

#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_search.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

#include <set>

namespace culens::web {

/// It is kept, so that scrolling does not sort again.
struct Selection {
  std::shared_ptr<const Assessment> assessment;
  std::vector<std::string> archs;
  std::vector<KernelResult> results;
  std::vector<KernelFamily> families;
};

std::size_t weightOf(const Selection& selection) { return selection.assessment->kernels.size(); }

namespace {

std::shared_ptr<const Selection> select(const Call& call) {
  const CatalogEntry& run = call.run();
  const std::string text = call.url.text("search").value_or("");
  const std::vector<std::string> archs = call.archs();
  const std::string order = lowercase(call.url.text("sort").value_or("worst"));
  const bool reverse = call.url.boolean("reverse").value_or(false);
  const auto is_wanted = [&](const std::string& arch) {
    return archs.empty() || std::ranges::count(archs, arch) > 0;
  };

  return call.caches.selections.get(dumpJson(Json::array({run.stamp, text, archs, order, reverse})), [&] {
    Selection selection{call.store.assessment(run)};
    const KernelSearch search = call.search({selection.assessment.get()});
    std::ranges::copy_if(archsOf(*selection.assessment), std::back_inserter(selection.archs), is_wanted);
    std::vector<KernelResult>& results = selection.results;
    std::ranges::copy_if(
        selection.assessment->kernels, std::back_inserter(results),
        [&](const KernelResult& result) { return is_wanted(result.kernel->arch) && search.matches(result); });
    fromRequest([&] { sortKernels(results, order); });
    if (reverse) {
      // Those without the figure stay last.
      const Metric* metric =
          order == "worst" || order == "name" || order == "file" ? nullptr : &requireMetric(order);
      std::reverse(results.begin(), std::ranges::find_if(results, [&](const KernelResult& result) {
                     return metric != nullptr && !metric->readAsListed(result);
                   }));
    }
    selection.families = foldFamilies(results);
    return selection;
  });
}

struct TableRow {
  std::span<const KernelResult* const> results;
  std::size_t kernels = 1;
  const KernelFamily* family = nullptr; ///< Set if the row opens.
  bool open = false;
  bool nested = false;
};

class Rows {
public:
  Rows(const Selection& selection, const Url& url)
      : by_kernel_(url.choice("rows", {"results", "kernels"}) == "kernels") {
    if (!url.boolean("fold").value_or(true)) {
      for (const KernelResult& result : selection.results)
        all_.push_back(&result);
      addLeaves(all_, false);
      return;
    }
    const std::vector<std::string> keys = url.list("open");
    const std::set<std::string_view> open(keys.begin(), keys.end());
    for (const KernelFamily& family : selection.families) {
      const bool opens = (by_kernel_ ? family.kernels : family.results.size()) > 1;
      rows.push_back(
          {family.results, family.kernels, opens ? &family : nullptr, opens && open.contains(family.key)});
      if (rows.back().open)
        addLeaves(family.results, true);
    }
  }

  std::vector<TableRow> rows;

private:
  void addLeaves(const std::vector<const KernelResult*>& results, bool nested) {
    if (by_kernel_)
      for (const KernelFamily& kernel : kernels_.emplace_back(foldArchitectures(results)))
        rows.push_back({.results = kernel.results, .nested = nested});
    else
      for (const KernelResult* const& result : results)
        rows.push_back({.results = {&result, 1}, .nested = nested});
  }

  bool by_kernel_;
  std::vector<const KernelResult*> all_;
  std::deque<std::vector<KernelFamily>> kernels_;
};

class Range {
public:
  void add(std::optional<double> value) {
    if (!value)
      return;
    least_ = std::min(least_.value_or(*value), *value);
    most_ = std::max(most_, value);
  }
  [[nodiscard]] Json json() const {
    return least_ ? Json::array({numberJson(least_), numberJson(most_)}) : Json();
  }

private:
  std::optional<double> least_;
  std::optional<double> most_;
};

/// How many cannot launch, and of how many; null if all can. It counts instantiations, unless each of them fails
/// somewhere, and then results.
Json failingJson(std::span<const KernelResult* const> results) {
  std::set<std::string_view> kernels;
  std::set<std::string_view> failing_kernels;
  std::size_t failing_results = 0;
  std::size_t known_results = 0;
  for (const KernelResult* result : results) {
    if (!result->occupancy)
      continue;
    kernels.insert(result->kernel->id);
    ++known_results;
    if (result->occupancy->blocks_per_sm == 0) {
      failing_kernels.insert(result->kernel->id);
      ++failing_results;
    }
  }
  if (failing_results == 0)
    return nullptr;
  return failing_kernels == kernels ? Json::array({failing_results, known_results})
                                    : Json::array({failing_kernels.size(), kernels.size()});
}

/// For each architecture, the row's worst result by the metric.
Json cellsJson(const TableRow& row, const std::vector<std::string>& archs, const Metric& metric) {
  const auto badness = [&](const KernelResult* result) {
    const std::optional<double> value = metric.readAsListed(*result);
    return value && metric.lower_is_worse ? std::optional(-*value) : value;
  };
  Json cells = Json::array();
  for (const std::string& arch : archs) {
    std::vector<const KernelResult*> on_arch;
    std::ranges::copy_if(row.results, std::back_inserter(on_arch),
                         [&](const KernelResult* result) { return result->kernel->arch == arch; });
    const auto worst = std::ranges::max_element(on_arch, {}, badness);
    cells.push_back(worst == on_arch.end() ? Json()
                                           : Json{{"id", (*worst)->kernel->id},
                                                  {"value", numberJson(metric.readAsListed(**worst))},
                                                  {"provisional", (*worst)->kernel->provisional},
                                                  {"failing", failingJson(on_arch)}});
    if (worst != on_arch.end())
      cells.back().update(labelsJson(**worst));
  }
  return cells;
}

Json rowJson(const TableRow& row, const Selection& selection, const Metric* heat) {
  const KernelResult& first = *row.results.front();
  const Kernel& kernel = *first.kernel;
  const auto any = [&](const auto& holds) { return std::ranges::any_of(row.results, holds); };
  std::vector<std::string> archs;
  std::ranges::copy_if(selection.archs, std::back_inserter(archs), [&](const std::string& arch) {
    return any([&](const KernelResult* result) { return result->kernel->arch == arch; });
  });
  Json json{{"key", row.family != nullptr ? Json(row.family->key) : Json()},
            {"open", row.open},
            {"nested", row.nested},
            {"kernels", row.kernels},
            {"id", kernel.id},
            {"name", kernel.name},
            {"family", kernel.family},
            {"unit", first.unit->name.display()},
            {"file", toJson(kernel.file)},
            {"line", toJson(kernel.line)},
            {"use_file", toJson(kernel.use_file)},
            {"use_line", toJson(kernel.use_line)},
            {"arch", kernel.arch},
            {"archs", archs},
            {"provisional", any([](const KernelResult* result) { return result->kernel->provisional; })},
            {"assumed_block", any([](const KernelResult* result) {
               return result->occupancy && result->occupancy->block_source == LaunchSource::assumed;
             })},
            {"limiters", first.occupancy ? toJson(first.occupancy->limiters) : Json::array()},
            {"failing", failingJson(row.results)},
            {"cells", heat != nullptr ? cellsJson(row, selection.archs, *heat) : Json()}};
  json.update(labelsJson(first));
  // What holds for one of a row's results qualifies its range.
  for (const KernelResult* result : row.results) {
    if (result->occupancy && result->occupancy->upper_bound)
      json["upper_bound"] = true;
    if (result->prediction != nullptr && json["assumptions"].empty())
      json["assumptions"] = labelsJson(*result)["assumptions"];
  }
  Json& figures = json["figures"];
  for (const Metric& metric : allMetrics()) {
    Range range;
    for (const KernelResult* result : row.results)
      range.add(metric.readAsListed(*result));
    figures[metric.key] = range.json();
  }
  return json;
}

} // namespace

std::string routes::kernels(const Call& call) {
  const auto selection = select(call);
  return call.paged({}, selection->results.size(),
                    [&](std::size_t index) { return kernelJson(selection->results[index]); });
}

std::string routes::table(const Call& call) {
  const auto selection = select(call);
  const Metric* heat = nullptr;
  Range range;
  if (call.url.text("metric")) {
    std::vector<std::string> keys;
    for (const Metric& metric : allMetrics())
      keys.emplace_back(metric.key);
    heat = findMetric(call.url.choice("metric", keys));
    for (const KernelResult& result : selection->results)
      range.add(heat->readAsListed(result));
  }
  std::size_t kernel_count = 0;
  for (const KernelFamily& family : selection->families)
    kernel_count += family.kernels;
  const Rows shown(*selection, call.url);
  return call.paged({{"archs", selection->archs},
                     {"kernels", kernel_count},
                     {"results", selection->results.size()},
                     {"range", range.json()}},
                    shown.rows.size(),
                    [&](std::size_t index) { return rowJson(shown.rows[index], *selection, heat); });
}

} // namespace culens::web
