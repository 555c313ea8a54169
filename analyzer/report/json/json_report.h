#pragma once

// What the commands print with `--format json`. schema/ has the JSON Schema of a run's report.

#include "analyzer/model/build_cost.h"
#include "analyzer/model/code_sizes.h"
#include "analyzer/model/compatibility.h"
#include "analyzer/model/health.h"
#include "analyzer/model/listing.h"
#include "analyzer/model/tuning.h"

namespace culens {

[[nodiscard]] std::string reportJson(const Assessment& assessment);
/// `listings` has one for each kernel, or none.
[[nodiscard]] std::string kernelsJson(const Assessment& assessment, const std::vector<Listing>& listings);
[[nodiscard]] std::string runsJson(const std::vector<RunSummary>& runs);
[[nodiscard]] std::string buildCostJson(const RunInfo& run, const BuildCost& cost);
[[nodiscard]] std::string occupancyJson(const Occupancy& occupancy);
[[nodiscard]] std::string tuningsJson(const std::vector<Tuning>& tunings);
[[nodiscard]] std::string prunedJson(const Pruned& pruned);
[[nodiscard]] std::string healthJson(const std::vector<HealthCheck>& checks);
[[nodiscard]] std::string sizesJson(const RunInfo& run, const CodeSizes& sizes);
/// schema/compatibility.schema.json describes it.
[[nodiscard]] std::string compatibilityJson(const RunInfo& run, const Compatibility& matrix);
/// The steps that ran, in the Trace Event format that Perfetto opens.
[[nodiscard]] std::string traceJson(const Run& run);

/// Reads what `reportJson` wrote, with occupancy and findings as it states them. Errors name `file`.
[[nodiscard]] Assessment readReportJson(std::string text, const std::string& file);

} // namespace culens
