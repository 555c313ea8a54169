#include "analyzer/compare/compare.h"
#include "analyzer/report/interchange/csv.h"
#include "analyzer/report/json/baseline_file.h"
#include "analyzer/report/json/comparison_json.h"
#include "analyzer/report/json/json_report.h"
#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

std::shared_ptr<const Assessment> runWithFigure(std::string_view key, std::int64_t value) {
  UnitFacts facts{.targets = {{.arch = "sm_90"}},
                  .kernels = {{.id = "1", .name = "k()", .family = "k", .arch = "sm_90", .registers = 8}}};
  facts.kernels.front().figures.emplace(key, value);
  return std::make_shared<const Assessment>(
      assess(std::make_shared<const Run>(Run{.units = {{.name = {"k.cu"}, .facts = facts}}}), {}));
}

TEST(KeyedMetrics, PassThroughEveryFormatAndComparison) {
  int keyed = 0;
  for (const Metric& metric : allMetrics()) {
    if (metric.member != nullptr)
      continue;
    SCOPED_TRACE(metric.key);
    ++keyed;
    const auto base = runWithFigure(metric.key, 4242);
    EXPECT_THAT(kernelsCsv(base->kernels), testing::HasSubstr(",4242"));
    for (const std::string& file : {reportJson(*base), baselineJson(*base)})
      EXPECT_EQ(metric.read(readReportJson(file, "file").kernels.at(0)), 4242);
    if (!metric.change.counts)
      continue;
    CodeSource none;
    EXPECT_EQ(compare(base, runWithFigure(metric.key, 4242), {}, none, none).unchanged, 1);
    const Comparison changed = compare(base, runWithFigure(metric.key, 4243), {}, none, none);
    ASSERT_EQ(changed.changes.size(), 1);
    EXPECT_THAT(changeJson(changed.changes.front(), nullptr),
                testing::HasSubstr(std::string(metric.key) + "\":4243"));
  }
  EXPECT_GT(keyed, 0);
}

} // namespace
} // namespace culens
