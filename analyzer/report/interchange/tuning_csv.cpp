#include "analyzer/report/interchange/tuning_csv.h"

#include "analyzer/report/interchange/csv.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>; ///< Each with its column's heading.

std::string extentField(const std::optional<Extent>& extent) {
  return extent ? fmt::format("{}", fmt::join(*extent, "x")) : "";
}

Cells cellsOf(const Tuning& tuning, const Trial& trial) {
  const auto number = [](Figure figure) { return figure ? std::to_string(*figure) : ""; };
  const auto text = [](const OptionalText& words) { return csvField(words.value_or("")); };
  const auto part = [](const auto& whole, auto member) { return whole ? fmt::to_string((*whole).*member) : ""; };
  Cells cells{{"kernel", csvField(tuning.kernel)},
              {"name", csvField(tuning.name)},
              {"arch", csvField(tuning.arch)},
              {"unchanged", &trial == &tuning.trials.front() ? "true" : "false"},
              {"attribute", text(trial.attribute)}};
  for (std::size_t index = 0; index < tuning.settings.size(); ++index) {
    const std::string& value = trial.values.at(index);
    cells.emplace_back(tuning.settings[index].name, parseInteger(value) ? value : csvField(value));
  }
  cells.insert(cells.end(), {{"instantiation", text(trial.instantiation)},
                             {"registers", number(trial.registers)},
                             {"spill_stores", number(trial.spill_stores)},
                             {"spill_loads", number(trial.spill_loads)},
                             {"stack_bytes", number(trial.stack_bytes)},
                             {"shared_bytes", number(trial.shared_bytes)},
                             {"code_bytes", number(trial.code_bytes)},
                             {"block", extentField(trial.block)},
                             {"grid", extentField(trial.grid)},
                             {"blocks_per_sm", part(trial.occupancy, &Occupancy::blocks_per_sm)},
                             {"occupancy", part(trial.occupancy, &Occupancy::fraction)},
                             {"on_frontier", trial.on_frontier ? "true" : "false"},
                             {"bound_cycles", part(trial.bound, &Bound::cycles)},
                             {"bound_unit", part(trial.bound, &Bound::unit)},
                             {"bound_microseconds", part(trial.bound, &Bound::microseconds)},
                             {"rank", number(trial.rank)},
                             {"error", text(trial.error)},
                             {"error_file", text(trial.error_file)},
                             {"error_line", number(trial.error_line)}});
  return cells;
}

std::string lineOf(const Cells& cells, std::string Cells::value_type::* part) {
  std::vector<std::string> fields;
  for (const auto& cell : cells)
    fields.push_back(cell.*part);
  return join(fields, ",") + "\r\n";
}

} // namespace

std::string tuningsCsv(const std::vector<Tuning>& tunings) {
  std::string text;
  for (const Tuning& tuning : tunings)
    for (const Trial& trial : tuning.trials) {
      const Cells cells = cellsOf(tuning, trial);
      if (text.empty())
        text = lineOf(cells, &Cells::value_type::first);
      text += lineOf(cells, &Cells::value_type::second);
    }
  return text;
}

} // namespace culens
