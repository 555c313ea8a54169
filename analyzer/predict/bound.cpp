#include "analyzer/predict/bound.h"

#include "analyzer/predict/survey.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens::predict {
namespace {

struct Board {
  std::string_view name;
  int sm;
  int sms;
  double megahertz; ///< The highest clock.
  double gigabytes_per_second;
  double l2_megabytes;
};

/// From NVIDIA's data sheets. The first of an architecture is the one that is taken if none is named.
// clang-format off
constexpr auto boards = std::to_array<Board>({
    {"V100", 70, 80, 1530, 900, 6},
    {"T4", 75, 40, 1590, 320, 4}, {"RTX 2080 Ti", 75, 68, 1635, 616, 5.5},
    {"A100", 80, 108, 1410, 2039, 40}, {"A30", 80, 56, 1440, 933, 24},
    {"RTX 3090", 86, 82, 1695, 936, 6}, {"RTX 3090 Ti", 86, 84, 1860, 1008, 6}, {"RTX 3080", 86, 68, 1710, 760, 5},
    {"RTX 3070", 86, 46, 1725, 448, 4}, {"RTX 3060", 86, 28, 1777, 360, 3}, {"A10", 86, 72, 1695, 600, 6},
    {"A10G", 86, 80, 1710, 600, 6}, {"A40", 86, 84, 1740, 696, 6}, {"RTX A6000", 86, 84, 1800, 768, 6},
    {"Jetson AGX Orin", 87, 16, 1300, 205, 4},
    {"RTX 4090", 89, 128, 2520, 1008, 72}, {"RTX 4080", 89, 76, 2505, 717, 64}, {"RTX 4070", 89, 46, 2475, 504, 36},
    {"L4", 89, 58, 2040, 300, 48}, {"L40S", 89, 142, 2520, 864, 96}, {"RTX 6000 Ada", 89, 142, 2505, 960, 96},
    {"L40", 89, 142, 2490, 864, 96},
    {"H100", 90, 132, 1980, 3352, 50}, {"H100 PCIe", 90, 114, 1755, 2039, 50}, {"H200", 90, 132, 1980, 4814, 60},
    {"B200", 100, 148, 1965, 8000, 126},
    {"RTX 5090", 120, 170, 2407, 1792, 96}, {"RTX 5080", 120, 84, 2617, 960, 64},
    {"RTX PRO 6000", 120, 188, 2617, 1792, 128},
});
// clang-format on

/// Whether the text holds the name as whole words, however they are separated. So "L40" does not hold "L4".
bool holdsName(std::string_view text, std::string_view name) {
  const auto is_separator = [&](std::size_t at) {
    return at >= text.size() || contains(" -_", text.substr(at, 1));
  };
  std::string letters = lowercase(name);
  std::erase(letters, ' ');
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (start > 0 && !is_separator(start - 1))
      continue;
    std::string seen;
    std::size_t end = start;
    for (; end < text.size() && seen.size() < letters.size(); ++end)
      if (!is_separator(end))
        seen += text[end];
    if (lowercase(seen) == letters && is_separator(end))
      return true;
  }
  return false;
}

/// The longest name that the text holds, among the boards of the newest architecture that is not newer than `sm`.
/// Code for an older architecture of the same major version also runs on a named board.
const Board& boardFor(int sm, std::string_view wanted) {
  const Board* best = &boards.front();
  for (const Board& board : boards)
    if (board.sm <= sm && board.sm > best->sm)
      best = &board;
  std::size_t longest = 0;
  for (const Board& board : boards)
    if (board.sm / 10 == sm / 10 && board.name.size() > longest && holdsName(wanted, board.name)) {
      best = &board;
      longest = board.name.size();
    }
  return *best;
}

} // namespace

Bound boundOf(const Prediction& prediction, int sm, std::string_view gpu_name, Figure blocks_per_sm) {
  const Board& board = boardFor(sm, gpu_name);
  const auto blocks = static_cast<double>(prediction.grid[0] * prediction.grid[1] * prediction.grid[2]);
  Bound bound{.unit = "issue", .gpu = std::string(board.name), .sms = board.sms};
  double cycles = 0;
  const auto consider = [&](std::string_view unit, double needed) {
    if (needed > cycles) {
      cycles = needed;
      bound.unit = unit;
    }
  };
  // A block runs on one SM, and some SM gets at least its share of the blocks, rounded up.
  for (const UnitWork& work : prediction.work)
    consider(work.unit, std::max({work.cycles / board.sms, work.heaviest_block,
                                  std::ceil(blocks / board.sms) * work.lightest_block}));
  // What fits into the L2 cache may be there from the launch before.
  const double from_memory = static_cast<double>(prediction.memory_bytes) - board.l2_megabytes * 0x1p20;
  consider("dram", from_memory / (board.gigabytes_per_second * 1000) * board.megahertz);
  // An H100 took 1.2 cycles to start a block at best. Nothing is known of the GPUs after it.
  if (sm <= 90)
    consider("blocks", blocks);
  bound.cycles = whole(std::ceil(cycles));
  bound.microseconds = cycles / board.megahertz;
  if (blocks_per_sm > 0 && blocks > 0) {
    bound.waves = blocks / static_cast<double>(*blocks_per_sm * board.sms);
    bound.tail_loss = 1 - *bound.waves / std::ceil(*bound.waves);
  }
  return bound;
}

std::vector<std::string> gpusOf(int sm) {
  std::vector<std::string> names;
  for (const Board& board : boards)
    if (board.sm == boardFor(sm, "").sm)
      names.emplace_back(board.name);
  return names;
}

std::string_view unitText(std::string_view unit) {
  static const std::map<std::string_view, std::string_view> texts{
      {"issue", "instruction issue"},        {"l1", "shared memory and L1"},
      {"l2", "traffic to the L2 cache"},     {"dram", "memory bandwidth"},
      {"fma", "the multiply-add pipe"},      {"alu", "the integer and logic pipe"},
      {"fp64", "the double-precision pipe"}, {"tensor", "the tensor pipe"},
      {"xu", "the special-function pipe"},   {"blocks", "the rate at which the GPU starts blocks"}};
  const auto found = texts.find(unit);
  return found == texts.end() ? unit : found->second;
}

} // namespace culens::predict
