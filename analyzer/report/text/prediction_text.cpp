#include "analyzer/report/text/prediction_text.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/findings/rules.h"
#include "analyzer/predict/lane_picture.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::size_t accesses_explained = 4;
constexpr std::size_t opcodes_named = 5;
constexpr std::size_t assumptions_listed = 12;

bool isFaulty(const Access& access) { return access.misaligned_at || access.out_of_bounds_at; }

Tone toneOfAccess(const Access& access) {
  if (isFaulty(access))
    return Tone::error;
  return isCostly(access) ? Tone::warning : access.cost ? Tone::plain : Tone::faint;
}

/// Errors, then by their share of the cost.
std::pair<bool, double> urgencyOf(const Access& access) { return {isFaulty(access), access.share}; }

std::string givenInputsText(const KernelPrediction& made) {
  std::vector<std::string> parts;
  if (made.inputs.block)
    parts.push_back("block " + extentText(*made.inputs.block));
  if (made.prediction && std::ranges::count(made.prediction->assumptions, "grid", &Assumption::name) == 0)
    parts.push_back("grid " + extentText(made.prediction->grid));
  if (made.inputs.dynamic_shared > 0)
    parts.push_back(withCommas(*made.inputs.dynamic_shared) + " bytes of dynamic shared memory");
  for (const KernelArgument& argument : made.inputs.arguments)
    if (argument.value && (argument.kind != ValueKind::pointer || argument.value != 0))
      parts.push_back(argument.name + " = " + argumentText(argument));
  return join(parts, ", ");
}

void writeAssumptions(Page& page, const Prediction& prediction, std::size_t indent) {
  if (!prediction.assumptions.empty())
    page.paragraph({"Assumed: " + assumptionsText(prediction, assumptions_listed) + ".", Tone::notice}, indent);
}

void writeHotLoop(Page& page, const KernelResult& result, std::size_t indent) {
  if (const std::optional<LoopSummary>& loop = result.prediction->hot_loop) {
    const std::string place = !loop->line                         ? fmt::format("address {:04x}", loop->address)
                              : loop->file == result.kernel->file ? fmt::format("line {}", *loop->line)
                                                                  : placeText(loop->file, loop->line);
    page.paragraph(fmt::format("The hot loop, at {}, has {}: {}.", place,
                               counted(loop->instructions, "instruction"), loopText(*loop, opcodes_named)),
                   indent);
  }
}

void writeTotals(Page& page, const KernelResult& result) {
  const Prediction& prediction = *result.prediction;
  const Bound& bound = *result.bound;
  page.paragraph({boundSentence(prediction, bound), Tone::strong});
  std::vector<PipeLoad> pipes = prediction.pipes;
  std::ranges::stable_sort(pipes, std::greater(), &PipeLoad::warp_instructions);
  std::vector<std::string> shares;
  for (const PipeLoad& load : pipes)
    if (const double share = static_cast<double>(load.warp_instructions) /
                             static_cast<double>(std::max<std::int64_t>(prediction.warp_instructions, 1));
        share >= 0.005)
      shares.push_back(percentText(share) + " " + load.pipe);
  page.paragraph(fmt::format("{}{} warp instructions, with {} of their lanes active. By pipe: {}.",
                             prediction.estimated ? "About " : "", withCommas(prediction.warp_instructions),
                             percentText(prediction.active_lanes), join(shares, ", ")));
  if (bound.waves && *bound.waves < 1)
    page.paragraph(fmt::format("The grid fills {} of one wave of blocks on the {} SMs.",
                               *bound.waves < 0.01 ? "under 1%" : percentText(*bound.waves), bound.sms));
  else if (bound.waves)
    page.paragraph(fmt::format("The grid is {:.2f} waves of blocks on the {} SMs, and {} is lost to the last one.",
                               *bound.waves, bound.sms, percentText(bound.tail_loss.value_or(0))));
  writeHotLoop(page, result, 0);
}

Row accessRow(const KernelResult& result, const Access& access, const LineTextOf& line_text) {
  const auto count = [](Figure figure) { return figure ? withCommas(*figure) : ""; };
  std::string place = access.line ? std::to_string(*access.line) : "";
  if (access.file && access.file != result.kernel->file)
    place = placeText(access.file->substr(access.file->rfind('/') + 1), access.line);
  else if (!access.line && !access.instructions.empty())
    place = fmt::format("{:04x}", access.instructions.front());
  Row row{place,
          accessName(access),
          withCommas(access.requests),
          access.cost ? count(access.cost) : std::string(nameOf(access.basis)),
          count(access.ideal),
          access.cost ? ratioText(access) + (access.depends_on.empty() ? "" : "?") : "",
          access.share >= 0.005 ? percentText(std::min(access.share, 1.0)) : ""};
  for (Span& cell : row)
    cell.tone = toneOfAccess(access);
  row.emplace_back(line_text(result, access), Tone::faint);
  return row;
}

void writeAccessTable(Page& page, const KernelResult& result, const LineTextOf& line_text) {
  const std::vector<Access>& accesses = result.prediction->accesses;
  page.gap();
  if (accesses.empty()) {
    page.paragraph("It touches neither shared nor global memory.");
    return;
  }
  std::vector<Row> rows;
  rows.reserve(accesses.size());
  for (const Access& access : accesses)
    rows.push_back(accessRow(result, access, line_text));
  const bool has_lines = std::ranges::any_of(accesses, &Figure::has_value, &Access::line);
  const bool has_text = std::ranges::any_of(rows, [](const Row& row) { return !row.back().text.empty(); });
  page.table({{has_lines ? "Line" : "Address"},
              {"Access", Column::Kind::word},
              {"Requests"},
              {"Cost"},
              {"Ideal", Column::Kind::number, 1},
              {"Ratio"},
              {"Excess"},
              {has_text ? "Source" : "", Column::Kind::name, 2}},
             rows);
  std::set<std::string> deciding;
  for (const Access& access : accesses)
    deciding.insert(access.depends_on.begin(), access.depends_on.end());
  if (!deciding.empty())
    page.paragraph(
        {fmt::format("A ratio with ? depends on {}. Give the real values with --arg, --grid or --block.",
                     join({deciding.begin(), deciding.end()}, ", ")),
         Tone::notice});
}

void explainAccess(Page& page, const KernelResult& result, const Access& access, const ConflictFixes& fixes,
                   const LineTextOf& line_text, bool name_kernel) {
  const std::string place = access.file || access.instructions.empty()
                                ? placeText(access.file, access.line)
                                : fmt::format("At address {:04x}", access.instructions.front());
  std::string verdict = accessText(access);
  if (access.misaligned_at)
    verdict = fmt::format("is misaligned at byte {}", withCommas(*access.misaligned_at));
  else if (access.out_of_bounds_at)
    verdict = fmt::format("is out of bounds at byte {}", withCommas(*access.out_of_bounds_at));
  else if (!access.depends_on.empty())
    verdict += "; this depends on " + join(access.depends_on, ", ");
  page.gap();
  page.paragraph({fmt::format("{}: the {}{} {}", place, accessName(access),
                              name_kernel ? " of " + shortNameOf(result) : "", verdict),
                  toneOfAccess(access)});
  page.preformatted([&](Page& plain) {
    if (const std::string text = line_text(result, access); !text.empty())
      plain.line({"  ", {text, Tone::strong}});
    for (const std::string& line : predict::lanePicture(access))
      plain.line({"  ", line});
  });
  if (const auto fix = fixes.find(&access); fix != fixes.end())
    page.paragraph(fix->second.text, 2);
  else if (isWasteful(access) && !isFaulty(access))
    page.paragraph({accessRemedy(*result.kernel, access), Tone::faint}, 2);
}

void writeInFull(Page& page, const KernelResult& result, const KernelPrediction& made, const ConflictFixes& fixes,
                 const LineTextOf& line_text) {
  const Prediction& prediction = *result.prediction;
  const Site site = siteOf(result);
  page.heading(
      fmt::format("{} on {} ({})", shortNameOf(result), result.kernel->arch, placeText(site.file, site.line)));
  if (const std::string given = givenInputsText(made); !given.empty())
    page.paragraph("Launch: " + given + ".");
  writeAssumptions(page, prediction, 0);
  page.gap();
  writeTotals(page, result);
  writeAccessTable(page, result, line_text);
  for (const std::string& note : prediction.notes)
    page.paragraph({note, Tone::notice});

  std::vector<const Access*> worst;
  for (const Access& access : prediction.accesses)
    if (isFaulty(access) || isWasteful(access))
      worst.push_back(&access);
  std::ranges::stable_sort(worst, std::greater(), [](const Access* access) { return urgencyOf(*access); });
  worst.resize(std::min(worst.size(), accesses_explained));
  for (const Access* access : worst)
    explainAccess(page, result, *access, fixes, line_text, false);
}

Row overviewRow(const KernelResult& result) {
  const Prediction& prediction = *result.prediction;
  Row row{shortNameOf(result),
          result.kernel->arch,
          roundedCount(result.bound->cycles),
          result.bound->unit,
          roundedCount(prediction.warp_instructions),
          prediction.assumptions.empty() ? "known" : "assumed"};
  const auto worst = std::ranges::max_element(prediction.accesses, {}, urgencyOf);
  if (worst == prediction.accesses.end() || !(isFaulty(*worst) || isWasteful(*worst))) {
    row.emplace_back();
    return row;
  }
  const std::string verdict = worst->misaligned_at ? "misaligned"
                              : worst->out_of_bounds_at
                                  ? "out-of-bounds"
                                  : ratioText(*worst) + (worst->depends_on.empty() ? "" : "?");
  row.emplace_back(fmt::format("{} {} {}{}", verdict, nameOf(worst->space), nameOf(worst->kind),
                               worst->line ? fmt::format(", line {}", *worst->line) : ""),
                   toneOfAccess(*worst));
  return row;
}

void writeOverview(Page& page, const std::vector<KernelResult>& kernels, const ConflictFixes& fixes,
                   const LineTextOf& line_text) {
  std::vector<Row> rows;
  std::vector<std::pair<const KernelResult*, const Access*>> worst;
  for (const KernelResult& result : kernels) {
    if (result.prediction == nullptr)
      continue;
    rows.push_back(overviewRow(result));
    for (const Access& access : result.prediction->accesses)
      if (isFaulty(access) || isCostly(access))
        worst.emplace_back(&result, &access);
  }
  using enum Column::Kind;
  page.table({{"Kernel", name},
              {"Arch", word},
              {"Min cycles"},
              {"Limit", word, 1},
              {"Warp instructions", number, 3},
              {"Launch", word, 2},
              {"Worst access", word}},
             rows);
  std::ranges::stable_sort(worst, std::greater(), [](const auto& entry) { return urgencyOf(*entry.second); });
  std::set<std::tuple<OptionalText, Figure, MemorySpace>> explained;
  for (const auto& [result, access] : worst)
    if (explained.size() < accesses_explained &&
        explained.emplace(access->file, access->line, access->space).second)
      explainAccess(page, *result, *access, fixes, line_text, true);
  page.gap();
  page.paragraph(
      {"`culens predict KERNEL` shows every access of one kernel, and --all those of all.", Tone::faint});
}

void writeLeftOut(Page& page, const std::vector<KernelResult>& kernels, const KernelPredictions& made) {
  std::map<std::string, std::vector<const KernelResult*>> by_reason;
  for (std::size_t index = 0; index < made.size(); ++index)
    if (const OptionalText& failure = made[index]->failure)
      by_reason[*failure].push_back(&kernels[index]);
  for (const auto& [reason, results] : by_reason)
    page.paragraph({fmt::format("Not predicted: {} on {}{}, because {}.", shortNameOf(*results.front()),
                                results.front()->kernel->arch,
                                results.size() > 1 ? fmt::format(" and {} more", results.size() - 1) : "", reason),
                    Tone::notice});
}

} // namespace

std::string predictionsText(const Assessment& assessment, const KernelPredictions& made,
                            const ConflictFixes& fixes, const LineTextOf& line_text, bool in_full,
                            Terminal terminal) {
  Page page(terminal);
  const std::vector<KernelResult>& kernels = assessment.kernels;
  const auto is_the_first = [&](const KernelResult& result) { return result.kernel->id == kernels[0].kernel->id; };
  if (in_full || std::ranges::all_of(kernels, is_the_first)) {
    for (std::size_t index = 0; index < made.size(); ++index)
      if (made[index]->prediction)
        writeInFull(page, kernels[index], *made[index], fixes, line_text);
    page.gap();
    page.paragraph(
        {"Cost is wavefronts for shared memory and 32-byte sectors for global memory. Excess is the cost "
         "above the ideal, as a share of the work of the busiest unit.",
         Tone::faint});
  } else {
    writeOverview(page, kernels, fixes, line_text);
  }
  writeLeftOut(page, kernels, made);
  return page.text();
}

void writePredictionInBrief(Page& page, const KernelResult& result) {
  if (result.prediction == nullptr || !result.bound)
    return;
  page.heading(
      fmt::format("Predicted for {} (`culens predict {}` has each line)", result.kernel->arch, result.kernel->id));
  page.paragraph(boundSentence(*result.prediction, *result.bound), 2);
  writeHotLoop(page, result, 2);
  writeAssumptions(page, *result.prediction, 2);
}

void writePredictionGaps(Page& page, const Assessment& assessment) {
  for (const Unit& unit : assessment.run->units)
    for (const auto& made : unit.predictions)
      if (made->failure) {
        page.paragraph({"Memory accesses were not predicted: " + *made->failure, Tone::notice});
        return;
      }
  std::set<std::string_view> possible;
  std::set<std::string_view> predicted;
  for (const KernelResult& result : assessment.kernels) {
    if (!result.kernel->library && !result.unit->predictions.empty() && !whyUnpredictable(result))
      possible.insert(result.kernel->id);
    if (!result.kernel->library && result.prediction != nullptr)
      predicted.insert(result.kernel->id);
  }
  if (predicted.size() < possible.size())
    page.paragraph({fmt::format("Memory accesses were predicted for {} of {}; `culens predict` does all.",
                                predicted.size(), counted(std::ssize(possible), "kernel")),
                    Tone::faint});
}

} // namespace culens
