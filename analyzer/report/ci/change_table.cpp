#include "analyzer/report/ci/change_table.h"

#include "analyzer/compare/access_changes.h"
#include "analyzer/compare/change_class.h"
#include "analyzer/compare/compare.h"
#include "analyzer/findings/rules.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/ci/prediction_tables.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace culens {
namespace {

constexpr std::size_t widest_name = 120;

using Values = std::pair<std::optional<double>, std::optional<double>>;

Values valuesOf(const Metric& metric, const KernelChange& change) {
  const auto read = [&](const KernelResult* result) -> std::optional<double> {
    return result != nullptr ? metric.readToCompare(*result) : std::nullopt;
  };
  return {read(change.base), read(change.head)};
}

std::string valueText(const Metric& metric, double value) {
  return metric.unit == Metric::Unit::fraction ? percentText(value) : figureText(static_cast<std::int64_t>(value));
}

Phrase cellOf(const Metric& metric, const KernelChange& change) {
  const auto [base, head] = valuesOf(metric, change);
  const auto text = [&](std::optional<double> value) { return value ? valueText(metric, *value) : "-"; };
  const bool is_loud = metric.change.alarm == Metric::Alarm::error;
  if (change.kind == ChangeKind::added || change.kind == ChangeKind::removed)
    return {text(change.head != nullptr ? head : base),
            is_loud && !metric.lower_is_worse && head > 0 ? Tone::error : Tone::plain};
  // Fewer blocks of a larger size are no loss.
  const auto [before, after] =
      metric.key == "blocks_per_sm" ? valuesOf(*findMetric("occupancy"), change) : Values(base, head);
  if (!before || !after || before == after || metric.change.alarm == Metric::Alarm::none)
    return {fromTo(text(base), text(head))};
  const Tone if_worse = is_loud ? Tone::error : Tone::warning;
  return {fromTo(text(base), text(head)), (after < before) == metric.lower_is_worse ? if_worse : Tone::good};
}

bool isWorthShowing(const Metric& metric, const KernelChange& change) {
  const auto [base, head] = valuesOf(metric, change);
  if (change.kind == ChangeKind::added)
    return metric.change.of_new_kernel && head > 0;
  return base && head && base != head;
}

bool isDetail(const Metric* metric) { return metric->change.shown == Metric::Shown::detail; }

std::vector<const Metric*> metricsToShow(const std::vector<const KernelChange*>& changes) {
  std::vector<const Metric*> shown;
  for (const Metric& metric : allMetrics())
    if (metric.change.shown == Metric::Shown::always ||
        (metric.change.shown != Metric::Shown::never &&
         std::ranges::any_of(changes,
                             [&](const KernelChange* change) { return isWorthShowing(metric, *change); })))
      shown.push_back(&metric);
  std::ranges::stable_sort(shown, {}, isDetail);
  return shown;
}

std::string_view gapText(Gap gap) {
  constexpr std::array texts{"its unit failed", "its unit did not finish", "its unit was not analyzed",
                             "no such target", "no final figures"};
  return texts.at(static_cast<std::size_t>(gap));
}

/// The part of the former name that tells it from the new one.
std::string formerName(const KernelResult& base, const KernelResult& head) {
  const std::string_view before = withoutParameters(base.kernel->name);
  if (before == withoutParameters(head.kernel->name))
    return base.kernel->name.substr(before.size());
  return shortNameOf(base) != shortNameOf(head) ? shortNameOf(base) : "";
}

Sentence noteOf(const KernelChange& change) {
  Sentence note;
  const auto add = [&](std::string text, Tone tone = Tone::plain) {
    if (!note.empty())
      note.push_back({"; "});
    note.push_back({std::move(text), tone});
  };
  if (change.kind == ChangeKind::unmeasured)
    add("not measured", Tone::error);
  else if (change.kind == ChangeKind::added || change.kind == ChangeKind::removed)
    add(std::string(nameOf(change.kind)) + (change.on_other_archs ? " for this target" : ""));
  if (change.gap && (change.kind == ChangeKind::unmeasured || change.gap != Gap::not_targeted))
    add(fmt::format("{}{}", change.kind == ChangeKind::unmeasured ? "" : "in the base, ", gapText(*change.gap)));
  if (change.pairing && !change.pairing->certain)
    add("uncertain pairing", Tone::warning);
  if (change.kind == ChangeKind::renamed && change.base->kernel->name != change.head->kernel->name) {
    const std::string former = formerName(*change.base, *change.head);
    add(former.empty() ? "other template arguments" : former.starts_with('(') ? "other parameters" : "was ");
    if (note.back().text == "was ")
      note.push_back({cutToWidth(former, widest_name), Tone::plain, true});
  }
  if (change.kind == ChangeKind::renamed && change.base->unit->name != change.head->unit->name) {
    add("moved from ");
    note.push_back({change.base->unit->name.display(), Tone::plain, true});
  }
  if (const Effect effect = effectOfAccesses(change); effect != Effect::neutral)
    add(fmt::format("accesses {}", nameOf(effect)), effect == Effect::worse ? Tone::warning : Tone::good);
  if (change.code && (change.kind != ChangeKind::renamed || change.code != CodeClass::changed))
    add(std::string(codeClassText(*change.code)));
  if (change.latest().kernel->provisional)
    add("before the device link");
  return note;
}

/// "22–32 → 21–28"; empty if the figure moved in none of them.
std::string rangesText(const Metric& metric, const std::vector<const KernelChange*>& changes) {
  std::array<std::vector<double>, 2> sides;
  for (const KernelChange* change : changes)
    if (const auto [base, head] = valuesOf(metric, *change); base && head) {
      sides[0].push_back(*base);
      sides[1].push_back(*head);
    }
  const auto range = [&](const std::vector<double>& values) {
    const auto [least, most] = std::ranges::minmax(values);
    return valueText(metric, least) + (least == most ? "" : "–" + valueText(metric, most));
  };
  return sides[0] == sides[1] ? "" : range(sides[0]) + " → " + range(sides[1]);
}

Sentence headlineOf(const std::vector<const KernelChange*>& changes) {
  const KernelChange& first = *changes.front();
  std::vector<std::string> figures;
  for (const auto& [key, words] :
       {std::pair("spills", "bytes of spills"), std::pair("occupancy", "occupancy"),
        std::pair("registers", "registers"), std::pair("shared_bytes", "bytes of shared memory")})
    if (const std::string ranges = rangesText(*findMetric(key), changes); !ranges.empty())
      figures.push_back(fmt::format("{} {}", words, ranges));
  if (const auto access = std::ranges::find_if(first.accesses, &AccessChange::matters);
      access != first.accesses.end()) {
    figures.insert(figures.begin(), accessChangeText(*access));
    if (const std::string ranges = rangesText(*findMetric("bound_cycles"), changes); !ranges.empty())
      figures.push_back("least cycles " + ranges);
  }
  const bool worse = classOf(first) == ChangeClass::worse;
  const char* lead = worse ? "Worse:" : "Better:";
  if (classOf(first) == ChangeClass::resized) {
    lead = first.head->kernel->code_bytes > first.base->kernel->code_bytes ? "Much larger:" : "Much smaller:";
    figures.insert(figures.begin(), "bytes of code " + rangesText(*findMetric("code_bytes"), changes));
  }
  return {{lead, worse ? Tone::error : Tone::strong},
          {" "},
          {changes.size() > 1 ? first.head->kernel->family : shortNameOf(*first.head), Tone::plain, true},
          {fmt::format(" on {}{}: {}.", first.head->kernel->arch,
                       changes.size() > 1 ? fmt::format(", {} instantiations", changes.size()) : "",
                       join(figures, ", "))}};
}

} // namespace

std::vector<Sentence> headlinesOf(const std::vector<KernelChange>& changes) {
  constexpr std::size_t most = 3;
  std::vector<std::vector<const KernelChange*>> groups;
  const auto key = [](const KernelChange* change) {
    const Kernel& kernel = *change->head->kernel;
    const bool grew =
        classOf(*change) == ChangeClass::resized && kernel.code_bytes > change->base->kernel->code_bytes;
    return std::tuple(classOf(*change), grew, std::tie(kernel.arch, kernel.family, kernel.file));
  };
  for (const KernelChange& change : changes) {
    if (change.base == nullptr || change.head == nullptr || change.gap || !matters(change))
      continue;
    const auto group =
        std::ranges::find_if(groups, [&](const auto& members) { return key(members.front()) == key(&change); });
    if (group != groups.end())
      group->push_back(&change);
    else if (groups.size() < most)
      groups.push_back({&change});
  }
  std::vector<Sentence> headlines;
  std::ranges::transform(groups, std::back_inserter(headlines), headlineOf);
  return headlines;
}

std::string fromTo(const std::string& base, const std::string& head) {
  return base == head ? base : base + " → " + head;
}

std::string_view codeClassText(CodeClass code) {
  constexpr std::array texts{"same code", "other registers or offsets", "code reordered", "code changed"};
  return texts.at(static_cast<std::size_t>(code));
}

void fillChangeTable(OutlineSection& section, const std::vector<const KernelChange*>& changes, bool merge) {
  section.columns = {{"Kernel", Column::Kind::name}, {"Arch", Column::Kind::word}};
  const std::vector<const Metric*> shown = metricsToShow(changes);
  for (const Metric* metric : shown)
    section.columns.push_back(
        {std::string(metric->change.heading.empty() ? metric->heading : metric->change.heading),
         Column::Kind::number, metric->change.expendable});
  section.columns.push_back({"Change", Column::Kind::name});

  std::unordered_map<std::string, std::size_t> positions;
  std::vector<int> others;
  for (const KernelChange* change : changes) {
    const Kernel& kernel = *change->latest().kernel;
    std::vector<Sentence> row{
        {}, {{fromTo(change->base != nullptr ? change->base->kernel->arch : kernel.arch, kernel.arch)}}};
    std::string key =
        fmt::format("{} {} {} {} {} {} {}", nameOf(effectOfAccesses(*change)), kernel.family,
                    kernel.file.value_or(""), kernel.arch, nameOf(change->kind),
                    change->code ? nameOf(*change->code) : "", change->pairing && change->pairing->certain);
    for (const Metric* metric : shown) {
      row.push_back({cellOf(*metric, *change)});
      key.append("|").append(isDetail(metric) ? "" : row.back().front().text);
    }
    if (const auto [entry, is_new] = positions.try_emplace(std::move(key), others.size()); merge && !is_new) {
      ++others[entry->second];
      continue;
    }
    row.front() = {{cutToWidth(shortNameOf(change->latest()), widest_name), Tone::plain, true}};
    row.push_back(noteOf(*change));
    section.rows.push_back(std::move(row));
    others.push_back(0);
  }
  for (std::size_t index = 0; index < others.size(); ++index)
    if (Sentence& note = section.rows[index].back(); others[index] > 0)
      note.insert(note.begin(), {fmt::format("and {} like it{}", others[index], note.empty() ? "" : "; ")});
}

} // namespace culens
