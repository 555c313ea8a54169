// The matrix of kernels by GPU.

#include "analyzer/findings/compatibility.h"
#include "analyzer/findings/rules.h"
#include "analyzer/query/kernel_search.h"
#include "web/api_call.h"

#include <unordered_map>

namespace culens::web {

struct GpuRows {
  Compatibility matrix;
};

std::size_t weightOf(const GpuRows& rows) { return rows.matrix.kernels.size() * rows.matrix.gpus.size(); }

namespace {

/// A template's instantiations that fare alike on every GPU.
struct Row {
  const KernelSupport* first = nullptr;
  std::size_t kernels = 0;
};

using KernelsById = std::unordered_map<std::string_view, const KernelResult*>;

std::vector<Row> foldAlike(const Compatibility& matrix, const KernelsById& wanted) {
  std::vector<Row> rows;
  std::unordered_map<std::string, std::size_t> positions;
  for (const KernelSupport& kernel : matrix.kernels) {
    if (!wanted.contains(kernel.id))
      continue;
    std::string key = kernel.family + '\n' + kernel.file.value_or("");
    for (const SupportCell& cell : kernel.cells)
      key.append(nameOf(cell.support)).append(cell.gap ? "!" : "").append(cell.reason.value_or(""));
    const auto [entry, is_new] = positions.try_emplace(std::move(key), rows.size());
    if (is_new)
      rows.push_back({&kernel});
    ++rows[entry->second].kernels;
  }
  return rows;
}

std::vector<GpuSupport> gpusWithGapsOf(const std::vector<Row>& rows, std::vector<GpuSupport> gpus) {
  for (std::size_t column = 0; column < gpus.size(); ++column) {
    gpus[column].gaps = 0;
    for (const Row& row : rows)
      gpus[column].gaps += row.first->cells[column].gap ? static_cast<std::int64_t>(row.kernels) : 0;
  }
  return gpus;
}

Json rowJson(const Row& row, const KernelsById& results) {
  const KernelSupport& kernel = *row.first;
  Json json{{"id", kernel.id},         {"name", kernel.name}, {"short_name", shortNameOf(*results.at(kernel.id))},
            {"family", kernel.family}, {"unit", kernel.unit}, {"kernels", row.kernels}};
  json["cells"] = toJson(kernel.cells);
  return json;
}

} // namespace

std::string routes::gpus(const Call& call) {
  const CatalogEntry& run = call.run();
  const auto assessment = call.store.assessment(run);
  const KernelSearch search = call.search({assessment.get()});
  const auto known = call.caches.gpu_rows.get(run.stamp, [&] {
    return GpuRows{assessCompatibility(*assessment, call.store.borrowDatabase()->project().settings)};
  });
  const Compatibility& matrix = known->matrix;

  KernelsById wanted;
  for (const KernelResult& result : assessment->kernels)
    if (search.matches(result))
      wanted.emplace(result.kernel->id, &result);
  const std::vector<Row> rows = foldAlike(matrix, wanted);
  return call.paged({{"gpus", toJson(gpusWithGapsOf(rows, matrix.gpus))},
                     {"advice", toJson(matrix.advice)},
                     {"unmeasured", toJson(matrix.unmeasured)}},
                    rows.size(), [&](std::size_t index) { return rowJson(rows[index], wanted); });
}

} // namespace culens::web
