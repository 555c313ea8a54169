#include "analyzer/report/text/phrases.h"

#include "analyzer/model/arch.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {

std::string figureText(Figure figure) { return figure ? std::to_string(*figure) : "-"; }

std::string bytesText(Figure bytes) { return bytes ? formatBytes(*bytes) : "-"; }

std::string durationText(std::optional<double> milliseconds) {
  return milliseconds ? formatDuration(*milliseconds) : "-";
}

std::string percentText(double fraction) { return fmt::format("{:.0f}%", fraction * 100); }

std::string metricText(const Metric& metric, const KernelResult& result) {
  const std::optional<double> value = metric.read(result);
  if (!value || metric.unit == Metric::Unit::milliseconds)
    return durationText(value);
  return metric.unit == Metric::Unit::fraction ? percentText(*value) : fmt::format("{:.0f}", *value);
}

std::string placeText(const OptionalText& file, Figure line) {
  return file && line ? fmt::format("{}:{}", *file, *line) : file.value_or("");
}

std::string archsText(std::vector<std::string> archs) {
  std::ranges::sort(archs, archBefore);
  archs.erase(std::ranges::unique(archs).begin(), archs.end());
  return join(archs, ", ");
}

std::string limitersText(const Occupancy& occupancy) {
  std::vector<std::string> names;
  names.reserve(occupancy.limiters.size());
  for (const Limiter limiter : occupancy.limiters)
    names.push_back(replaceAll(std::string(nameOf(limiter)), "_", " "));
  return join(names, ", ");
}

std::string launchSourceText(LaunchSource source) {
  constexpr std::array texts{"from the launch", "as configured", "from the launch bounds", "assumed"};
  return texts.at(static_cast<std::size_t>(source));
}

std::string cliffText(const Cliff& cliff) {
  const std::int64_t amount = std::abs(cliff.change);
  const std::string change =
      cliff.resource == Limiter::registers
          ? counted(amount, "register") + (cliff.change < 0 ? " fewer" : " more")
          : counted(amount, "byte") + (cliff.change < 0 ? " less" : " more") + " of shared memory";
  return cliff.blocks_per_sm == 0 ? change + " and it cannot launch"
                                  : change + " gives " + counted(cliff.blocks_per_sm, "block");
}

std::string runText(const RunInfo& run) {
  std::string text = fmt::format("run {}", run.id);
  if (run.label)
    text += fmt::format(" ({})", *run.label);
  if (run.commit)
    text += fmt::format(", {}at {}{}", run.branch ? *run.branch + " " : "", run.commit->substr(0, 7),
                        run.dirty == true ? " with changes" : "");
  return text;
}

Tone toneOf(Severity severity) {
  constexpr std::array tones{Tone::error, Tone::warning, Tone::notice};
  return tones.at(static_cast<std::size_t>(severity));
}

void writeFinding(Page& page, const Finding& finding, bool with_related) {
  std::string scope = archsText(finding.archs);
  if (finding.kernels.size() > 1)
    scope += "; " + counted(std::ssize(finding.kernels), "kernel");
  if (finding.archs.size() > 1 || finding.kernels.size() > 1)
    scope += finding.archs.size() > 1 ? "; shown for " + finding.arch.value_or("") : "; the worst shown";
  page.line({{placeText(finding.file, finding.line) + ": ", Tone::strong},
             {fmt::format("{}: {} ", nameOf(finding.severity), finding.rule), toneOf(finding.severity)},
             {"(" + scope + ")", Tone::faint}});
  page.paragraph(finding.message, 2);
  if (with_related)
    for (const RelatedLocation& related : finding.related)
      page.line({"    " + placeText(related.file, related.line) + ": " + related.message});
  page.paragraph({finding.remedy, Tone::faint}, 2);
}

void writeRest(Page& page, std::size_t total, std::size_t limit) {
  if (total > limit)
    page.line({{fmt::format("… and {} more: --all lists them.", total - limit), Tone::faint}});
}

} // namespace culens
