#include "analyzer/predict/lane_picture.h"

#include "analyzer/predict/program/request_cost.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace culens::predict {
namespace {

constexpr std::size_t most_rows = 6;
constexpr int banks = 32;
constexpr std::string_view used = "█";
constexpr std::string_view unused = "·";

Request requestOf(const Access& access) {
  Request request{.width = access.matrices ? 16 : static_cast<int>(access.width),
                  .service = access.matrices || access.kind == AccessKind::store ? Service::plain
                             : access.kind == AccessKind::load                   ? Service::load
                                                                                 : Service::one_by_one};
  for (int lane = 0; lane < std::min<int>(warp_size, static_cast<int>(access.lanes.size())); ++lane)
    if (access.lanes[lane]) {
      request.addresses[lane] = static_cast<std::uint32_t>(*access.lanes[lane]);
      request.active |= lane_bits[lane];
    }
  return request;
}

/// As in "lane 3" or "lanes 0-7, 16".
std::string lanesText(Mask lanes) {
  constexpr int most_runs = 4;
  std::string text = std::has_single_bit(lanes) ? "lane " : "lanes ";
  for (int runs = 0; lanes != 0; ++runs) {
    if (runs == most_runs)
      return text + ", …";
    const int first = std::countr_zero(lanes);
    const int count = std::countr_one(lanes >> first);
    text +=
        fmt::format("{}{}{}", runs > 0 ? ", " : "", first, count > 1 ? fmt::format("-{}", first + count - 1) : "");
    lanes &= ~(all_lanes >> (warp_size - count) << first);
  }
  return text;
}

std::string cells(Mask filled) {
  std::string text;
  for (int cell = 0; cell < 32; ++cell)
    text += hasLane(filled, cell) ? used : unused;
  return text;
}

struct Row {
  std::string name;
  Mask filled = 0;
  Mask lanes = 0;
};

std::vector<std::string> drawn(std::string_view heading, std::string_view scale, const std::vector<Row>& rows,
                               std::string_view row_noun) {
  std::vector<std::string> lines{fmt::format("{:<14}{}", heading, scale)};
  const std::size_t shown = rows.size() > most_rows ? most_rows - 2 : rows.size();
  for (std::size_t index = 0; index < shown; ++index)
    lines.push_back(
        fmt::format("{:<14}{}  {}", rows[index].name, cells(rows[index].filled), lanesText(rows[index].lanes)));
  if (shown < rows.size())
    lines.push_back(fmt::format("and {} more {}", rows.size() - shown, row_noun));
  return lines;
}

/// One row for each wavefront. A bank gives one word in each.
std::vector<std::string> bankPicture(const Request& request) {
  const int group = lanesInGroup(request);
  const int words = std::max(request.width / 4, 1);
  std::vector<Row> rows;
  for (int first = 0; first < warp_size; first += group) {
    const std::size_t first_row = rows.size();
    std::array<std::vector<std::uint32_t>, banks> queues;
    forEachLane(request.active & (all_lanes >> (warp_size - group) << first), [&](int lane) {
      const std::uint32_t word = request.addresses[lane] / 4 / words * words;
      auto& queue = queues[word % banks];
      const auto place = request.service == Service::one_by_one
                             ? queue.size()
                             : static_cast<std::size_t>(std::ranges::find(queue, word) - queue.begin());
      if (place == queue.size())
        queue.push_back(word);
      if (first_row + place == rows.size())
        rows.push_back({fmt::format("wavefront {}", rows.size() + 1)});
      rows[first_row + place].filled |= ((1U << words) - 1) << (word % banks);
      rows[first_row + place].lanes |= lane_bits[lane];
    });
  }
  return drawn("bank", "0       8       16      24    31", rows, "wavefronts");
}

/// One row for each cache line that is touched, with a cell for every 4 bytes. A sector is 8 cells.
std::vector<std::string> sectorPicture(const Request& request) {
  std::map<std::uint32_t, Row> by_line;
  forEachLane(request.active, [&](int lane) {
    const std::uint32_t address = request.addresses[lane];
    Row& row = by_line[address / 128];
    row.name = fmt::format("byte {}", address / 128 * 128);
    row.filled |= ((1U << std::max(request.width / 4, 1)) - 1) << (address % 128 / 4);
    row.lanes |= lane_bits[lane];
  });
  std::vector<Row> rows;
  rows.reserve(by_line.size());
  for (auto& [line, row] : by_line)
    rows.push_back(std::move(row));
  return drawn("sector", "|0      |1      |2      |3", rows, "cache lines");
}

} // namespace

std::vector<std::string> lanePicture(const Access& access) {
  const Request request = requestOf(access);
  if (request.active == 0 || request.width <= 0 || request.width > 32)
    return {};
  return access.space == MemorySpace::shared ? bankPicture(request) : sectorPicture(request);
}

int groupLanes(const Access& access) {
  return access.space == MemorySpace::shared ? lanesInGroup(requestOf(access)) : warp_size;
}

} // namespace culens::predict
