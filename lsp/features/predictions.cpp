#include "lsp/features/predictions.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/rules.h"
#include "analyzer/predict/lane_picture.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens::lsp {
namespace {

constexpr std::size_t max_bounds = 3;
constexpr std::size_t opcodes_named = 5;
constexpr std::size_t assumptions_named = 6;

struct PredictedKernel {
  const ShownUnit* unit = nullptr;
  const LiveResult* predicted = nullptr;
  const KernelResult* result = nullptr;
  Freshness freshness{};

  [[nodiscard]] std::optional<int> lineIn(const FileView& view, const OptionalText& file, Figure line) const {
    return file && line ? view.lineOf(*unit, predicted->sources, *file, *line) : std::nullopt;
  }
};

void addPredicted(const ShownUnit& unit, std::vector<PredictedKernel>& kernels) {
  const ShownUnit shown = unit.withPredictions();
  for (const KernelResult& result : shown.result->assessment.kernels)
    if (result.prediction != nullptr)
      kernels.push_back({&unit, shown.result.get(), &result, shown.freshnessOf(result)});
}

std::vector<PredictedKernel> predictedIn(const FileView& view) {
  std::vector<PredictedKernel> kernels;
  for (const ShownUnit& unit : view.units)
    addPredicted(unit, kernels);
  return kernels;
}

bool isAtFault(const Access& access) { return access.misaligned_at || access.out_of_bounds_at; }

std::string faultText(const Access& access) {
  return access.misaligned_at ? "is misaligned at byte " + withCommas(*access.misaligned_at)
                              : "is out of bounds at byte " + withCommas(access.out_of_bounds_at.value_or(0));
}

std::string hintText(const Access& access, Freshness freshness) {
  std::vector<std::string> marks;
  if (access.basis == Basis::assumed && !isAtFault(access))
    marks.emplace_back("assumed");
  if (freshness != Freshness::current)
    marks.emplace_back(nameOf(freshness));
  return fmt::format("{} {} {}{}", nameOf(access.space), nameOf(access.kind),
                     isAtFault(access)                     ? faultText(access)
                     : access.space == MemorySpace::shared ? ratioText(access) + " the wavefronts"
                                                           : ratioText(access) + " the sectors",
                     marks.empty() ? "" : " (" + join(marks, ", ") + ")");
}

std::string subjectText(const Markup& page, const PredictedKernel& kernel) {
  return fmt::format("{} on {}{}", page.code(shortNameOf(*kernel.result)), printable(kernel.result->kernel->arch),
                     kernel.freshness != Freshness::current ? fmt::format(" · {}", nameOf(kernel.freshness)) : "");
}

std::string basisText(const Markup& page, const Prediction& prediction) {
  return fmt::format(
      "For a block of {} and a grid of {}{}.", extentText(prediction.block), extentText(prediction.grid),
      prediction.assumptions.empty() ? ""
                                     : ", assuming " + page.code(assumptionsText(prediction, assumptions_named)));
}

/// For a sentence of the analyzer's, which has the user's text between backquotes.
std::string withCode(const Markup& page, std::string_view sentence) {
  std::string text;
  for (bool is_code = false; const std::string_view part : split(sentence, '`'))
    text += std::exchange(is_code, !is_code) ? page.code(part) : std::string(part);
  return text;
}

void writeAccess(Markup& page, const PredictedKernel& kernel, const Access& access) {
  std::string text =
      page.strong(accessName(access)) + " " + (isAtFault(access) ? faultText(access) : accessText(access));
  if (isWasteful(access) && !isAtFault(access))
    text += fmt::format(
        " ({}){}", ratioText(access),
        access.depends_on.empty() ? "" : "; this depends on " + page.code(join(access.depends_on, ", ")));
  page.paragraph(text + ".");
  if (!isWasteful(access))
    return;
  if (const std::vector<std::string> picture = predict::lanePicture(access); !picture.empty())
    page.block("text", picture);
  const ConflictFix* fix = kernel.predicted->fixOf(access);
  page.paragraph(withCode(page, fix != nullptr ? fix->text : accessRemedy(*kernel.result->kernel, access)));
}

/// Where the bytes of a compiled text are in the document, which may end its lines in another way.
std::optional<Range> rangeIn(const Text& text, std::string_view compiled, const Padding& padding) {
  const std::size_t start = std::max(compiled.find_last_of("\r\n", padding.begin) + 1,
                                     compiled.size() - withoutByteOrderMark(compiled).size());
  const std::string_view head = compiled.substr(start, padding.end - start);
  const std::string_view line = withoutByteOrderMark(text.line(static_cast<int>(padding.line) - 1));
  return line.starts_with(head)
             ? std::optional(text.rangeOf(line.substr(0, head.size()).substr(padding.begin - start)))
             : std::nullopt;
}

} // namespace

std::map<int, std::string> accessHints(const FileView& view) {
  using Urgency = std::tuple<bool, bool, double>;
  std::map<std::tuple<int, MemorySpace, AccessKind>, std::pair<Urgency, std::string>> worst;
  for (const PredictedKernel& kernel : predictedIn(view))
    for (const Access& access : kernel.result->prediction->accesses)
      if (const auto line = isAtFault(access) || isCostly(access) ? kernel.lineIn(view, access.file, access.line)
                                                                  : std::nullopt) {
        auto& known = worst[{*line, access.space, access.kind}];
        known = std::max(known, {{kernel.freshness != Freshness::stale, isAtFault(access), access.share},
                                 hintText(access, kernel.freshness)});
      }
  std::map<int, std::string> hints;
  for (const auto& [place, hint] : worst) {
    std::string& label = hints[std::get<int>(place)];
    label += (label.empty() ? "" : "; ") + hint.second;
  }
  return hints;
}

std::string iterationText(const Markup& page, const LoopSummary& loop) {
  return fmt::format("{} in an iteration: {}.", counted(loop.instructions, "instruction"),
                     page.code(loopText(loop, opcodes_named)));
}

bool writeAccesses(Markup& page, const FileView& view, int line, const OptionalText& kernel, bool hot_loop) {
  struct Candidate {
    PredictedKernel kernel;
    std::vector<const Access*> accesses;
    const LoopSummary* loop = nullptr;
    double share = 0;
  };
  std::vector<Candidate> candidates;
  for (const PredictedKernel& predicted : predictedIn(view)) {
    Candidate candidate{predicted};
    for (const Access& access : predicted.result->prediction->accesses)
      if (predicted.lineIn(view, access.file, access.line) == line) {
        candidate.accesses.push_back(&access);
        candidate.share += access.share;
      }
    if (const auto& loop = predicted.result->prediction->hot_loop;
        hot_loop && loop && predicted.lineIn(view, loop->file, loop->line) == line)
      candidate.loop = &*loop;
    if (!candidate.accesses.empty() || candidate.loop != nullptr)
      candidates.push_back(std::move(candidate));
  }
  if (candidates.empty())
    return false;
  const Candidate& shown = *std::ranges::max_element(candidates, {}, [&](const Candidate& candidate) {
    return std::tuple(candidate.kernel.result->kernel->id == kernel,
                      candidate.kernel.freshness != Freshness::stale, candidate.share);
  });
  page.paragraph("Predicted for " + subjectText(page, shown.kernel));
  for (const Access* access : shown.accesses)
    writeAccess(page, shown.kernel, *access);
  if (shown.loop != nullptr)
    page.paragraph(page.strong("Loop") + ": " + iterationText(page, *shown.loop));
  page.paragraph(basisText(page, *shown.kernel.result->prediction));
  return true;
}

void writeBounds(Markup& page, const std::vector<Row>& rows) {
  std::size_t written = 0;
  for (const Row& row : rows) {
    std::vector<PredictedKernel> kernels;
    addPredicted(*row.unit, kernels);
    const auto own = std::ranges::find_if(kernels, [&](const PredictedKernel& kernel) {
      return kernel.result->kernel->id == row.kernel().id && kernel.result->kernel->arch == row.kernel().arch;
    });
    if (own == kernels.end() || ++written > max_bounds)
      continue;
    const Prediction& prediction = *own->result->prediction;
    page.paragraph(fmt::format("{}: {} {}", subjectText(page, *own),
                               boundSentence(prediction, *own->result->bound), basisText(page, prediction)));
    if (const std::optional<LoopSummary>& loop = prediction.hot_loop)
      page.paragraph(fmt::format("Its hot loop{} has {}",
                                 loop->line ? ", at " + page.code(placeText(loop->file, loop->line)) + "," : "",
                                 iterationText(page, *loop)));
  }
}

std::vector<PaddingEdit> paddingEdits(const FileView& view, const Range& range) {
  std::vector<PaddingEdit> edits;
  std::set<std::pair<std::size_t, std::string>> offered;
  const auto is_wanted = [&](std::optional<int> line) {
    return range.start.line <= line && line <= range.end.line;
  };
  for (const PredictedKernel& kernel : predictedIn(view))
    for (const Access& access : kernel.result->prediction->accesses) {
      const ConflictFix* fix = kernel.predicted->fixOf(access);
      if (fix == nullptr || !fix->padding || kernel.freshness != Freshness::current)
        continue;
      const Padding& padding = *fix->padding;
      const std::optional<int> declared = kernel.lineIn(view, padding.file, padding.line);
      const std::optional<int> used = kernel.lineIn(view, access.file, access.line);
      if (!declared || !(is_wanted(declared) || is_wanted(used)))
        continue;
      if (const auto row = rangeIn(view.text, *kernel.predicted->sources.at(padding.file), padding);
          row && offered.emplace(padding.begin, padding.length).second)
        edits.push_back(
            {"Pad the array: " + replaceAll(fix->text, "`", ""), {*row, padding.length}, used.value_or(-1)});
    }
  return edits;
}

} // namespace culens::lsp
