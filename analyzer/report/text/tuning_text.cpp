#include "analyzer/report/text/tuning_text.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

namespace culens {
namespace {

constexpr const char* slices_note =
    "The rows were compiled from slices of the unit. The unchanged slice has the unit's "
    "figures; the others were not checked, which --whole-unit would do.";

std::string shapeText(const std::optional<Extent>& extent) { return extent ? extentText(*extent) : "-"; }

class TuningWriter {
public:
  TuningWriter(Page& page, const Tuning& tuning)
      : page_(page), tuning_(tuning), current_(tuning.trials.front()), is_sweep_(!tuning.settings.empty()),
        is_ranked_(std::ranges::any_of(tuning.trials, [](const Trial& trial) { return trial.rank.has_value(); })),
        has_bounds_(
            std::ranges::any_of(tuning.trials, [](const Trial& trial) { return trial.bound.has_value(); })) {
    for (const Trial& trial : tuning.trials)
      rows_.push_back(&trial);
    if (is_sweep_)
      std::ranges::stable_sort(rows_, {}, [&](const Trial* trial) {
        return std::tuple(trial->error.has_value(), trial->rank.value_or(INT64_MAX),
                          is_ranked_ ? preferenceOf(*trial) : Preference());
      });
  }

  void write() {
    page_.heading(fmt::format("{} on {}", tuning_.short_name, tuning_.arch));
    page_.paragraph({introduction(), Tone::faint});
    writeTable();
    writeErrors();
    for (const OptionalText& note : {tuning_.note, tuning_.bound_note})
      if (note && !tuning_.failed())
        page_.paragraph({*note, Tone::warning});
    if (tuning_.failed()) {
      page_.paragraph({"None of the variants could be used, so there is nothing to compare.", Tone::error});
      return;
    }
    if (is_ranked_ && !tuning_.note)
      writeLowestBound();
    if ((!is_ranked_ || !is_sweep_) && !tuning_.note)
      writeHighestOccupancy();
    if (tuning_.provisional)
      page_.paragraph({"Provisional: with -rdc, the device link may change these figures.", Tone::warning});
    page_.gap();
    page_.paragraph({legend(), Tone::faint});
  }

private:
  /// Among equal bounds: fewer spills, then more warps. The less the better.
  using Preference = std::pair<std::int64_t, std::int64_t>;
  static Preference preferenceOf(const Trial& trial) {
    return {trial.spills(), trial.occupancy ? -trial.occupancy->warps_per_sm : 0};
  }

  [[nodiscard]] bool showsFrontier() const { return !is_sweep_ || !is_ranked_; }

  [[nodiscard]] std::string labelOf(const Trial& trial) const {
    if (&trial == &current_)
      return "the source as it is";
    std::vector<std::string> parts;
    parts.reserve(trial.values.size());
    for (std::size_t index = 0; index < trial.values.size(); ++index)
      parts.push_back(tuning_.settings[index].name + "=" + trial.values[index]);
    return trial.attribute.value_or(join(parts, " "));
  }

  [[nodiscard]] std::string introduction() const {
    const Occupancy launch = current_.occupancy.value_or(Occupancy());
    std::string text = fmt::format("{}, at {} a block ({}) and {} of dynamic shared memory ({}).",
                                   placeText(tuning_.file, tuning_.line), counted(launch.block, "thread"),
                                   launchSourceText(launch.block_source), counted(launch.dynamic_shared, "byte"),
                                   launchSourceText(launch.dynamic_shared_source));
    for (const SweptSetting& setting : tuning_.settings)
      text += fmt::format(" {} is set {}.", setting.name,
                          setting.places.empty() ? "on the command line" : "at " + join(setting.places, " and "));
    if (tuning_.dropped > 0)
      text += fmt::format(" --where dropped {}.", counted(tuning_.dropped, "combination"));
    return text;
  }

  void addColumn(Column column, const std::function<std::string(const Trial&)>& cell) {
    columns_.push_back(std::move(column));
    cells_.resize(rows_.size());
    for (std::size_t index = 0; const Trial* trial : rows_) {
      const bool stands_out = showsFrontier() ? trial->on_frontier : trial->rank == 1;
      cells_[index++].emplace_back(cell(*trial), stands_out ? Tone::strong : Tone::plain);
    }
  }

  void addFigure(Column column, Figure Trial::* figure) {
    addColumn(std::move(column), [&](const Trial& trial) { return figureText(trial.*figure); });
  }

  void writeTable() {
    using enum Column::Kind;
    if (showsFrontier())
      addColumn({"", word}, [](const Trial& trial) { return trial.on_frontier ? "*" : ""; });
    if (!is_sweep_)
      addColumn({"Attribute", word}, [](const Trial& trial) { return trial.attribute.value_or("as it is"); });
    if (is_ranked_)
      addFigure({"Rank"}, &Trial::rank);
    for (std::size_t index = 0; index < tuning_.settings.size(); ++index)
      addColumn({tuning_.settings[index].name},
                [&](const Trial& trial) { return index < trial.values.size() ? trial.values[index] : ""; });
    if (is_sweep_)
      addColumn({"Variant", name}, [&](const Trial& trial) {
        return &trial == &current_ ? "as it is" : trial.error ? "failed" : trial.instantiation.value_or("");
      });
    addFigure({"Regs"}, &Trial::registers);
    if (is_sweep_) {
      addColumn({"Spills"}, [](const Trial& trial) { return trial.registers ? figureText(trial.spills()) : "-"; });
      addFigure({"Shared"}, &Trial::shared_bytes);
      addColumn({"Block"}, [](const Trial& trial) {
        return trial.block || !trial.occupancy ? shapeText(trial.block) : figureText(trial.occupancy->block);
      });
      addColumn({"Grid", number, 1}, [](const Trial& trial) { return shapeText(trial.grid); });
    } else {
      addFigure({"Spill stores"}, &Trial::spill_stores);
      addFigure({"Spill loads"}, &Trial::spill_loads);
      addFigure({"Stack", number, 2}, &Trial::stack_bytes);
      addFigure({"Code", number, 3}, &Trial::code_bytes);
      addColumn({"Blocks/SM", number, 1}, [](const Trial& trial) {
        return trial.occupancy ? figureText(trial.occupancy->blocks_per_sm) : "-";
      });
    }
    addColumn({"Occupancy"}, [](const Trial& trial) {
      return !trial.occupancy                      ? "-"
             : trial.occupancy->blocks_per_sm == 0 ? "cannot launch"
                                                   : percentText(trial.occupancy->fraction);
    });
    if (has_bounds_) {
      addColumn({"Bound"}, [](const Trial& trial) { return trial.bound ? withCommas(trial.bound->cycles) : "-"; });
      addColumn({"Set by", word}, [](const Trial& trial) { return trial.bound ? trial.bound->unit : ""; });
    }
    page_.table(columns_, cells_);
  }

  /// Variants that fail in the same way share a line.
  void writeErrors() {
    constexpr std::size_t most_named = 4;
    std::map<std::string, std::vector<std::string>> labels_by_error;
    for (const Trial& trial : tuning_.trials)
      if (trial.error)
        labels_by_error[(trial.error_file ? placeText(trial.error_file, trial.error_line) + ": " : "") +
                        *trial.error]
            .push_back(labelOf(trial));
    for (auto& [error, labels] : labels_by_error) {
      const std::string rest =
          labels.size() > most_named ? fmt::format(" and {} more", labels.size() - most_named) : "";
      labels.resize(std::min(labels.size(), most_named));
      page_.paragraph({fmt::format("{} (with {}{})", error, join(labels, "; "), rest), Tone::warning});
    }
  }

  void writeLowestBound() {
    std::vector<const Trial*> first;
    std::ranges::copy_if(rows_, std::back_inserter(first), [](const Trial* trial) { return trial->rank == 1; });
    if (current_.rank == 1) {
      page_.paragraph("Nothing that was tried has a lower bound than the source as it is.");
      return;
    }
    const Trial& best = *std::ranges::min(first, {}, [](const Trial* trial) { return preferenceOf(*trial); });
    const Bound bound = best.bound.value_or(Bound());
    std::string text = fmt::format("The lowest bound is that of {}: {} cycles, or {:.1f} µs on the {}",
                                   labelOf(best), withCommas(bound.cycles), bound.microseconds, bound.gpu);
    if (current_.rank && current_.bound)
      text += fmt::format(
          ", which is {} less than the source as it is",
          percentText(1 - static_cast<double>(bound.cycles) / static_cast<double>(current_.bound->cycles)));
    page_.paragraph(text + (first.size() > 1 ? fmt::format(". {} variants share that rank.", first.size()) : "."));
  }

  void writeHighestOccupancy() {
    if (const Trial* best = tuning_.withoutSpills(); best == &current_)
      page_.paragraph("Nothing that was tried gives a higher occupancy without spills.");
    else if (best != nullptr)
      page_.paragraph(fmt::format(
          "For the highest occupancy without spills, {} {}{}.", is_sweep_ ? "use" : "write", labelOf(*best),
          labelOf(*best).starts_with('.') ? " before the opening brace of the kernel" : ""));
  }

  [[nodiscard]] std::string legend() const {
    std::string text;
    if (showsFrontier())
      text +=
          "* marks the frontier: no other row has as high an occupancy and as few spills, and is better in one. ";
    if (current_.bound) {
      text += fmt::format("The bound is the least number of cycles that the launch can take on the {}. ",
                          current_.bound->gpu);
      std::vector<std::string> assumed;
      assumed.reserve(current_.assumptions.size());
      for (const Assumption& assumption : current_.assumptions)
        assumed.push_back(assumption.name + " = " + assumption.value);
      if (!assumed.empty())
        text += fmt::format("It assumes {}. ", join(assumed, ", "));
    }
    return fmt::format("{}{} Which is fastest only a run on the GPU can tell.", text,
                       tuning_.unchecked ? slices_note : "Every row was compiled in its whole unit.");
  }

  Page& page_;
  const Tuning& tuning_;
  const Trial& current_;
  bool is_sweep_;
  bool is_ranked_;
  bool has_bounds_;
  std::vector<const Trial*> rows_;
  std::vector<Column> columns_;
  std::vector<Row> cells_;
};

/// One row for each instantiation and architecture, with the attribute that suits it best.
void writeInstantiations(Page& page, const std::vector<Tuning>& tunings) {
  using enum Column::Kind;
  const auto occupancy = [](const Trial& trial) {
    return trial.occupancy ? percentText(trial.occupancy->fraction) : "-";
  };
  std::vector<Row> rows;
  for (const Tuning& tuning : tunings) {
    const Trial& current = tuning.trials.front();
    const Trial* best = tuning.withoutSpills();
    Row& row = rows.emplace_back(Row{tuning.kernel, tuning.short_name, tuning.arch, figureText(current.registers),
                                     figureText(current.spills()), occupancy(current)});
    if (tuning.failed())
      row.emplace_back("all trials failed", Tone::error);
    else if (best == nullptr || best == &current)
      row.emplace_back(best == nullptr ? "all spill" : "as it is");
    else
      row.insert(row.end(),
                 {{best->attribute.value_or(""), Tone::strong}, figureText(best->registers), occupancy(*best)});
    row.resize(9);
  }
  page.table({{"Id", word, 1},
              {"Instantiation", name},
              {"Arch", word},
              {"Regs"},
              {"Spills"},
              {"Occupancy"},
              {"Best without spills", word},
              {"Regs"},
              {"Occupancy"}},
             rows);
  if (std::ranges::any_of(tunings, &Tuning::provisional))
    page.paragraph({"Provisional: with -rdc, the device link may change these figures.", Tone::warning});
  page.gap();
  page.paragraph(
      {"An attribute holds for all instantiations, unless its numbers depend on the template's parameters. "
       "`culens tune ID` shows all the trials of one.",
       Tone::faint});
  if (std::ranges::any_of(tunings, &Tuning::unchecked))
    page.paragraph({slices_note, Tone::faint});
}

} // namespace

std::string tuningsText(const std::vector<Tuning>& tunings, Terminal terminal) {
  Page page(terminal);
  if (tunings.front().settings.empty() &&
      std::ranges::count(tunings, tunings.front().name, &Tuning::name) < std::ssize(tunings))
    writeInstantiations(page, tunings);
  else
    for (const Tuning& tuning : tunings)
      TuningWriter(page, tuning).write();
  return page.text();
}

} // namespace culens
