#include "analyzer/predict/predict.h"

#include "analyzer/predict/second_looks.h"
#include "analyzer/predict/swizzles.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace culens::predict {
namespace {

/// A swizzle is looked for only where a conflict costs this share of the kernel.
constexpr double least_share_for_swizzle = 0.01;

void addInstructions(const Program& program, const Counts& counts, const Units& units, Prediction& prediction) {
  const PerUnit instructions = units.instructions(counts);
  prediction.warp_instructions = whole(instructions[static_cast<std::size_t>(Unit::issue)]);
  for (auto pipe = static_cast<std::size_t>(Unit::fma); pipe < instructions.size(); ++pipe)
    if (whole(instructions[pipe]) > 0)
      prediction.pipes.push_back({unit_names[pipe], whole(instructions[pipe])});
  std::ranges::stable_sort(prediction.pipes, std::greater(), &PipeLoad::warp_instructions);

  double lanes = 0;
  double room = 0;
  for (std::size_t index = 0; index < program.segments.size(); ++index) {
    const Segment& segment = program.segments[index];
    lanes += counts.at(index, Counts::lanes) * (segment.end - segment.first);
    room += counts.at(index, Counts::runs) * (segment.end - segment.first) * warp_size;
    if (counts.at(index, Counts::runs) + counts.at(index, Counts::guessed_runs) > 0)
      for (int at = segment.first; at < segment.end; ++at)
        prediction.unknown_instructions += program.code->instructions[at].known ? 0 : 1;
  }
  prediction.active_lanes = room > 0 ? lanes / room : 0;
}

/// Returns the cycles of the busiest unit.
double addWork(const Survey& survey, const Units& units, Prediction& prediction) {
  PerUnit cycles = units.cycles(survey.counts);
  double& l2 = cycles[static_cast<std::size_t>(Unit::l2)];
  l2 = std::max(l2, survey.distinct_bytes / l2_bytes_per_cycle);
  for (std::size_t unit = 0; unit < cycles.size(); ++unit)
    if (cycles[unit] > 0)
      prediction.work.push_back(
          {unit_names[unit], cycles[unit], survey.lightest_block[unit], survey.heaviest_block[unit]});
  prediction.memory_bytes = whole(survey.distinct_bytes);
  return std::max(std::ranges::max(cycles), static_cast<double>(prediction.warp_instructions) / 4);
}

void addNotes(const Program& program, const Doubts& doubts, const IsUserFile& is_user_file,
              Prediction& prediction) {
  constexpr std::size_t most_lines = 4;
  const auto note = [&](const std::set<int>& segments, std::string_view before, std::string_view after) {
    std::set<int> lines;
    for (const int segment : segments)
      if (const SourceLine* line = lineOf(*program.code, program.segments[segment].end - 1, is_user_file))
        lines.insert(line->line);
    const std::vector<int> shown(lines.begin(),
                                 std::next(lines.begin(), static_cast<int>(std::min(lines.size(), most_lines))));
    const std::string where =
        lines.empty() ? ""
                      : fmt::format(" (line{} {}{})", lines.size() > 1 ? "s" : "", fmt::join(shown, ", "),
                                    lines.size() > most_lines ? " and more" : "");
    if (!segments.empty())
      prediction.notes.push_back(fmt::format("{}{}{}", before, where, after));
  };
  note(doubts.data_branches, "A branch or loop depends on data in memory",
       ", so the counts behind it are guesses.");
  note(doubts.rough_loops, "The iterations of a loop differ", ", so its counts are extrapolated from an average.");
  note(doubts.gave_up_at, "A loop did not end within the budget of steps",
       ", so the counts cover only its start.");
  prediction.estimated = !prediction.notes.empty();
}

/// Sizes that do not fit together can make a kernel end before its real work.
void noteUnreachedCode(const Program& program, const Counts& counts, Prediction& prediction) {
  constexpr std::size_t one_in = 20;
  std::size_t reached = 0;
  for (std::size_t site = 0; site < program.sites.size(); ++site)
    reached += counts.at(site, Counts::requests) + counts.at(site, Counts::data_requests) > 0 ? 1 : 0;
  if (prediction.assumptions.empty() || program.sites.size() < one_in || reached * one_in >= program.sites.size())
    return;
  prediction.notes.push_back(
      fmt::format("With the assumed values only {} of the kernel's {} loads and stores run, so "
                  "these counts say little. Give the real arguments.",
                  reached, program.sites.size()));
  prediction.estimated = true;
}

} // namespace

Prediction predictLaunch(const sass::Code& code, const KernelFacts& facts, const LaunchInputs& inputs,
                         const IsUserFile& is_user_file) {
  const Program program = translate(code);
  const AssumedLaunch assumed = completeLaunch(program, facts, inputs);
  const Units units(program, facts.sm);
  const Survey survey = surveyLaunch(program, assumed.launch, units, !assumed.assumptions().empty());

  Prediction prediction{
      .block = assumed.launch.block, .grid = assumed.launch.grid, .assumptions = assumed.assumptions()};
  addInstructions(program, survey.counts, units, prediction);
  const double busiest = addWork(survey, units, prediction);
  addNotes(program, survey.doubts, is_user_file, prediction);
  noteUnreachedCode(program, survey.counts, prediction);

  std::vector<LineAccess> lines =
      accessesByLine(program, assumed.launch, survey,
                     prediction.assumptions.empty() ? Basis::launch : Basis::assumed, is_user_file);
  findDependences(program, assumed, lines);
  confirmFaults(program, assumed, survey, lines);
  prediction.instructions = instructionCosts(program, survey.counts, lines);
  for (LineAccess& line : lines) {
    Access& access = line.access;
    if (access.cost > access.ideal) {
      const bool is_shared = access.space == MemorySpace::shared;
      const double excess = line.sum(survey.counts, Counts::cost) - line.sum(survey.counts, Counts::ideal);
      access.share = std::min(excess * (is_shared ? 1 : 32 / l2_bytes_per_cycle) / busiest, 1.0);
      if (is_shared && access.share >= least_share_for_swizzle)
        access.swizzle = findSwizzle(program, survey, line);
    }
    prediction.accesses.push_back(std::move(access));
  }
  return prediction;
}

} // namespace culens::predict
