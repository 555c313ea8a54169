#include "analyzer/predict/survey.h"

#include "analyzer/predict/sampling.h"

#include <algorithm>
#include <utility>

namespace culens::predict {
namespace {

// The budget of steps. The warps of a launch get about `usual_steps` together. Heavy ones get more, so that
// `least_warps` are still run. If the blocks turn out to differ, up to `most_more` times as many are run.
constexpr std::int64_t usual_steps = 40'000;
constexpr std::int64_t steps_for_all = 2'000'000;
constexpr std::int64_t most_steps = 150'000; ///< For one warp.
constexpr std::int64_t least_steps = 2000;
constexpr std::int64_t most_more = 8;
constexpr std::int64_t least_blocks = 3;
constexpr std::int64_t least_warps = 12;
constexpr std::int64_t most_warps = 768;
constexpr std::int64_t steps_to_start_a_warp = 20;

/// Estimates from below how many distinct bytes the launch touches behind each pointer.
class Footprint {
public:
  void addBlock(const Program& program, const std::vector<SiteLog>& sites, const Counts& counts, double weight) {
    std::map<std::uint64_t, std::pair<AddressRange, double>> touched;
    for (std::size_t index = 0; index < sites.size(); ++index) {
      const AddressRange& range = sites[index].range_in_block;
      if (program.sites[index].space != MemorySpace::global || range.empty() ||
          range.lowest >> buffer_shift != range.highest >> buffer_shift)
        continue;
      auto& [its_range, bytes] = touched[range.lowest >> buffer_shift];
      its_range.add(range.lowest);
      its_range.add(range.highest);
      bytes += counts.at(index, Counts::ideal) * 32;
    }
    for (const auto& [number, part] : touched) {
      const auto& [range, bytes] = part;
      Buffer& buffer = buffers_[number];
      buffer.range.add(range.lowest);
      buffer.range.add(range.highest);
      buffer.bytes += weight * std::min(bytes, static_cast<double>(range.highest - range.lowest));
      buffer.is_shared_by_blocks |= !buffer.starts.insert(range.lowest).second;
    }
  }

  /// Memory that several blocks read may be any part of its range, so it does not count.
  [[nodiscard]] double bytes() const {
    double sum = 0;
    for (const auto& [number, buffer] : buffers_)
      if (const auto extent = static_cast<double>(buffer.range.highest - buffer.range.lowest);
          !buffer.is_shared_by_blocks && buffer.bytes <= 4 * extent)
        sum += std::min(buffer.bytes, extent);
    return sum;
  }

private:
  struct Buffer {
    AddressRange range;
    double bytes = 0;
    std::set<std::uint64_t> starts;
    bool is_shared_by_blocks = false;
  };
  std::map<std::uint64_t, Buffer> buffers_;
};

Survey runSamples(const Program& program, const Units& units, const std::vector<BlockSample>& samples,
                  Interpreter& interpreter) {
  Survey survey{.counts = Counts(program)};
  survey.lightest_block.fill(std::numeric_limits<double>::infinity());
  Footprint footprint;
  std::set<Extent> seen;
  std::int64_t steps_left = steps_for_all;
  for (const BlockSample& sample : samples) {
    Counts block(program);
    for (const Weighted& warp : sample.warps) {
      // Later warps can be far heavier than the first.
      interpreter.limits.steps = std::clamp(steps_left, least_steps, most_steps);
      const WarpState& state = interpreter.run({sample.block, warp.index});
      steps_left -= state.steps;
      block.add(state.counts, warp.weight);
    }
    survey.counts.add(block, sample.weight);
    const PerUnit cycles = units.cycles(block);
    for (std::size_t unit = 0; unit < cycles.size(); ++unit) {
      survey.lightest_block[unit] = std::min(survey.lightest_block[unit], cycles[unit]);
      survey.heaviest_block[unit] = std::max(survey.heaviest_block[unit], cycles[unit]);
    }
    if (seen.insert(sample.block).second)
      footprint.addBlock(program, interpreter.memory.sites, block, sample.weight);
    for (SiteLog& site : interpreter.memory.sites)
      if (const AddressRange range = std::exchange(site.range_in_block, {}); !range.empty()) {
        site.range.add(range.lowest);
        site.range.add(range.highest);
      }
  }
  survey.distinct_bytes = footprint.bytes();
  return survey;
}

} // namespace

Survey surveyLaunch(const Program& program, const ConcreteLaunch& launch, const Units& units, bool is_assumed) {
  Interpreter interpreter(program, launch, {.steps = most_steps});
  const std::int64_t steps = interpreter.run({}).steps + steps_to_start_a_warp;
  for (SiteLog& site : interpreter.memory.sites)
    site.range = std::exchange(site.range_in_block, {});
  // Counts for an assumed launch are only an example, and are worth less effort.
  const std::int64_t warps = steps > most_steps
                                 ? least_blocks
                                 : std::clamp(usual_steps / steps, least_warps, most_warps) / (is_assumed ? 2 : 1);
  Survey survey =
      runSamples(program, units, sampleLaunch(launch.grid, launch.warps(), warps, least_blocks), interpreter);

  const auto issue = static_cast<std::size_t>(Unit::issue);
  const std::int64_t more = std::min(most_more, steps_for_all / 2 / (warps * steps));
  if (!is_assumed && more > 1 && survey.heaviest_block[issue] > 1.05 * survey.lightest_block[issue])
    survey = runSamples(program, units,
                        sampleLaunch(launch.grid, launch.warps(), warps * more, least_blocks * more), interpreter);
  survey.sites = std::move(interpreter.memory.sites);
  survey.doubts = std::move(interpreter.doubts);
  return survey;
}

} // namespace culens::predict
