// Two runs, or two architectures, down to the code.

#include "analyzer/compare/change_class.h"
#include "analyzer/report/json/comparison_json.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

namespace culens::web {

struct Compared {
  Comparison comparison;
  Json whole;   ///< What `culens diff` prints, without the changes.
  Json summary; ///< The same, with its lists cut short.
};

std::size_t weightOf(const Compared& compared) {
  return compared.comparison.base->kernels.size() + compared.comparison.head->kernels.size();
}

namespace {

constexpr std::size_t longest_summary_list = 20;

using Assessed = std::shared_ptr<const Assessment>;

struct Sides {
  explicit Sides(const Call& call)
      : head(call.run(call.url.text("head").value_or("latest"))), base_arch(call.arch("base_arch")),
        head_arch(call.arch("head_arch")) {
    if (base_arch.has_value() != head_arch.has_value())
      throw HttpError(HttpStatus::bad_request, "give both base_arch and head_arch, or neither");
    const bool within_run = base_arch && !call.url.text("base");
    const std::optional<RunChoice> chosen = within_run ? RunChoice{head.info().id} : call.baseOf(head);
    if (!chosen)
      throw HttpError(HttpStatus::not_found, "no complete run comes before run {}; name one as base",
                      head.info().id);
    choice = *chosen;
    base = call.catalog->find(choice.id);
  }

  /// Both at once, since neither may be in memory.
  [[nodiscard]] std::pair<Assessed, Assessed> assess(StoreWatcher& store, bool with_costs) const {
    const auto of = [&](const CatalogEntry* run) {
      return with_costs ? store.assessmentWithEarlierCosts(*run) : store.assessment(*run);
    };
    std::future<Assessed> before = std::async(std::launch::async, of, base);
    const Assessed after = of(&head);
    return {withItsOwnLaunches(before.get(), store.borrowDatabase()->project(), after->run->settings), after};
  }

  RunChoice choice;
  const CatalogEntry* base = nullptr;
  const CatalogEntry& head;
  OptionalText base_arch;
  OptionalText head_arch;
};

Json wholeJson(const Comparison& comparison, const std::optional<Verdict>& verdict) {
  Comparison without_changes = comparison;
  without_changes.changes.clear();
  Json json = Json::parse(comparisonJson(without_changes, verdict.value_or(Verdict())));
  json.erase("format_version");
  json.erase("changes");
  const ChangeCounts counts = countChanges(comparison);
  json["counts"].update({{"neutral", std::ssize(comparison.changes) - counts.of(ChangeClass::worse) -
                                         counts.of(ChangeClass::better)},
                         {"new_findings", comparison.new_findings.size()},
                         {"resolved_findings", comparison.resolved_findings.size()}});
  for (const ChangeKind kind : {ChangeKind::renamed, ChangeKind::changed})
    json["counts"][nameOf(kind)] = std::ranges::count(comparison.changes, kind, &KernelChange::kind);
  json["classes"] = Json::array();
  for (std::size_t index = 0; index < counts.by_class.size(); ++index) {
    const auto change_class = static_cast<ChangeClass>(index);
    json["counts"][nameOf(change_class)] = counts.of(change_class);
    json["classes"].push_back({{"class", nameOf(change_class)}, {"label", labelOf(change_class)}});
  }
  if (!verdict)
    json["verdict"] = json["checks"] = json["not_run"] = json["breaches"] = json["costs"] = nullptr;
  return json;
}

Json cutShort(Json json) {
  for (Json* list : {&json["new_findings"], &json["resolved_findings"], &json["size"]["by_unit"], &json["costs"],
                     &json["breaches"], &json["not_run"]})
    if (list->size() > longest_summary_list)
      list->erase(list->begin() + longest_summary_list, list->end());
  return json;
}

Compared compareSides(StoreWatcher& store, const Sides& sides, bool thorough) {
  const auto [base, head] = sides.assess(store, thorough);
  for (const auto& [assessment, arch] : {std::pair(base, sides.base_arch), std::pair(head, sides.head_arch)})
    if (arch && std::ranges::count(archsOf(*assessment), *arch) == 0)
      throw HttpError(HttpStatus::not_found, "run {} has no kernel for {}; it has {}", assessment->run->info.id,
                      *arch, join(archsOf(*assessment), ", "));

  const std::shared_ptr<ProjectDatabase> runs = store.borrowDatabase();
  Compared compared;
  std::optional<Verdict> verdict;
  if (!thorough) {
    compared.comparison = compareQuickly(*runs, base, sides.base_arch, head, sides.head_arch);
  } else if (sides.base_arch) {
    compared.comparison = compareArchs(*runs, base, *sides.base_arch, head, *sides.head_arch);
  } else {
    compared.comparison = compareRuns(*runs, base, head);
  }
  compared.comparison.base_choice = sides.choice;
  if (thorough && !sides.base_arch)
    verdict = judgeByPolicy(*runs, compared.comparison);
  compared.whole = wholeJson(compared.comparison, verdict);
  compared.summary = cutShort(compared.whole);
  return compared;
}

std::shared_ptr<const Compared> comparedBy(const Call& call) {
  const Sides sides(call);
  const bool thorough = call.url.boolean("thorough").value_or(false);
  const Json key = Json::array({sides.base->stamp, sides.head.stamp, toJson(sides.base_arch),
                                toJson(sides.head_arch), thorough, sides.choice.reason});
  return call.caches.comparisons.get(dumpJson(key), [&] { return compareSides(call.store, sides, thorough); });
}

/// `neutral` is every class but `worse` and `better`.
bool hasEffect(const KernelChange& change, std::string_view effect) {
  const ChangeClass change_class = classOf(change);
  return effect == "any" || effect == nameOf(change_class) ||
         (effect == "neutral" && change_class != ChangeClass::worse && change_class != ChangeClass::better);
}

/// As `culens diff` prints it. Each side also has what can explain a change of its figures.
Json itemJson(const KernelChange& change) {
  Json json = Json::parse(changeJson(change));
  for (const auto& [side, result] : {std::pair("base", change.base), std::pair("head", change.head)})
    if (result != nullptr) {
      json[side].update(labelsJson(*result));
      json[side]["max_threads"] = toJson(result->kernel->max_threads);
      json[side]["min_blocks"] = toJson(result->kernel->min_blocks);
    }
  return json;
}

} // namespace

std::string routes::compare(const Call& call) {
  std::vector<std::string> effects{"any", "neutral"};
  std::ranges::copy(namesOf(ChangeClass{}), std::back_inserter(effects));
  const std::string effect = call.url.choice("effect", effects);
  const auto compared = comparedBy(call);
  const KernelSearch search = call.search({compared->comparison.base.get(), compared->comparison.head.get()});
  std::vector<const KernelChange*> shown;
  for (const KernelChange& change : compared->comparison.changes)
    if (hasEffect(change, effect) &&
        (search.matches(change.latest()) || (change.base != nullptr && search.matches(*change.base))))
      shown.push_back(&change);
  return call.paged(compared->summary, shown.size(), [&](std::size_t index) { return itemJson(*shown[index]); });
}

std::string routes::compareList(const Call& call) {
  const std::string& name = call.path.at("list");
  if (name != "new_findings" && name != "resolved_findings" && name != "breaches" && name != "not_run")
    throw HttpError(HttpStatus::not_found, "there is no such route; a comparison has code, new_findings, "
                                           "resolved_findings, breaches and not_run");
  const auto compared = comparedBy(call);
  const Json& list = compared->whole.at(name);
  return call.paged({}, list.size(), [&](std::size_t index) { return list[index]; });
}

std::string routes::compareCode(const Call& call) {
  const Sides sides(call);
  const OptionalText head_kernel = call.url.text("head_kernel");
  if (!head_kernel)
    throw HttpError(HttpStatus::bad_request, "compare/code needs head_kernel");
  const CodeForm form = call.url.choice("form", {"sass", "ptx"}) == "sass" ? CodeForm::sass : CodeForm::ptx;
  const auto [base, head] = sides.assess(call.store, false);
  const KernelResult& after = resultOf(*head, *head_kernel, sides.head_arch);
  const KernelResult& before = resultOf(*base, call.url.text("base_kernel").value_or(*head_kernel),
                                        sides.base_arch.value_or(after.kernel->arch));

  const Json key = Json::array({toJson(before.target()), before.kernel->mangled, toJson(after.target()),
                                after.kernel->mangled, toJson(form)});
  try {
    return *call.caches.documents.get(dumpJson(key), [&] {
      const CodeDiff diff =
          diffKernelCode(*call.store.borrowDatabase(), *base->run, before, *head->run, after, form);
      return withMember(codeDiffJson(diff), "note", "null");
    });
  } catch (const Error& failure) {
    return dumpJson({{"form", toJson(form)},
                     {"code", nullptr},
                     {"removed", nullptr},
                     {"added", nullptr},
                     {"lines", Json::array()},
                     {"note", failure.what()}});
  }
}

} // namespace culens::web
