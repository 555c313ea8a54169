#pragma once

// How figures, places and findings read in text.

#include "analyzer/model/metrics.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// A dash for what was not measured.
[[nodiscard]] std::string figureText(Figure figure);
[[nodiscard]] std::string bytesText(Figure bytes);
[[nodiscard]] std::string durationText(std::optional<double> milliseconds);
[[nodiscard]] std::string percentText(double fraction);
[[nodiscard]] std::string metricText(const Metric& metric, const KernelResult& result);
[[nodiscard]] std::string placeText(const OptionalText& file, Figure line);
/// "sm_80, sm_90".
[[nodiscard]] std::string archsText(std::vector<std::string> archs);
[[nodiscard]] std::string limitersText(const Occupancy& occupancy);
/// "from the launch", "assumed".
[[nodiscard]] std::string launchSourceText(LaunchSource source);
/// "4 registers fewer gives 6 blocks".
[[nodiscard]] std::string cliffText(const Cliff& cliff);
/// "run 7 (nightly), main at 9f2c1ab with changes".
[[nodiscard]] std::string runText(const RunInfo& run);

[[nodiscard]] Tone toneOf(Severity severity);
/// Says how many were left out, if any were.
void writeRest(Page& page, std::size_t total, std::size_t limit);
/// Starts with `FILE:LINE: SEVERITY:`, which editors and terminals turn into a link.
void writeFinding(Page& page, const Finding& finding, bool with_related);

} // namespace culens
