// Two runs, or two architectures, down to the code.

#include "analyzer/query/kernel_search.h"
#include "analyzer/report/json/comparison_json.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

namespace culens::web {

struct Compared {
  Comparison comparison;
  Json summary;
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
    const OptionalText named = call.url.text("base");
    base = named ? &call.run(*named) : base_arch ? &head : call.catalog->previous(head);
    if (base == nullptr)
      throw HttpError(HttpStatus::not_found, "no complete run comes before run {}; name one as base",
                      head.info().id);
  }

  /// Both at once, since neither may be in memory.
  [[nodiscard]] std::pair<Assessed, Assessed> assess(StoreWatcher& store, bool with_costs) const {
    const auto of = [&](const CatalogEntry* run) {
      return with_costs ? store.assessmentWithEarlierCosts(*run) : store.assessment(*run);
    };
    std::future<Assessed> before = std::async(std::launch::async, of, base);
    Assessed after = of(&head);
    return {before.get(), std::move(after)};
  }

  const CatalogEntry* base = nullptr;
  const CatalogEntry& head;
  OptionalText base_arch;
  OptionalText head_arch;
};

/// What `culens diff` prints, without the changes and with its other lists cut short.
Json summaryJson(Comparison comparison, std::optional<Verdict> verdict) {
  Json counts{{"unchanged", comparison.unchanged},
              {"new_findings", comparison.new_findings.size()},
              {"resolved_findings", comparison.resolved_findings.size()}};
  for (const Effect effect : {Effect::worse, Effect::neutral, Effect::better})
    counts[nameOf(effect)] = std::ranges::count(comparison.changes, effect, &KernelChange::effect);
  const auto cut = [](auto& list) { list.resize(std::min(list.size(), longest_summary_list)); };
  comparison.changes.clear();
  cut(comparison.new_findings);
  cut(comparison.resolved_findings);
  cut(comparison.size_by_unit);
  cut(comparison.costs);
  if (verdict)
    cut(verdict->breaches);

  Json json = Json::parse(comparisonJson(comparison, verdict.value_or(Verdict())));
  json.erase("format_version");
  json.erase("changes");
  json["counts"] = counts;
  if (!verdict)
    json["verdict"] = json["breaches"] = json["costs"] = nullptr;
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
    verdict = judgeByPolicy(*runs, compared.comparison);
  }
  compared.summary = summaryJson(compared.comparison, std::move(verdict));
  return compared;
}

} // namespace

std::string routes::compare(const Call& call) {
  const Sides sides(call);
  const bool thorough = call.url.boolean("thorough").value_or(false);
  const std::string effect = call.url.choice("effect", {"any", "worse", "neutral", "better"});
  const Json key = Json::array(
      {sides.base->stamp, sides.head.stamp, toJson(sides.base_arch), toJson(sides.head_arch), thorough});
  const auto compared =
      call.caches.comparisons.get(dumpJson(key), [&] { return compareSides(call.store, sides, thorough); });

  const KernelSearch search = call.search({compared->comparison.base.get(), compared->comparison.head.get()});
  std::vector<const KernelChange*> shown;
  for (const KernelChange& change : compared->comparison.changes)
    if ((effect == "any" || effect == nameOf(change.effect)) &&
        (search.matches(change.latest()) || (change.base != nullptr && search.matches(*change.base))))
      shown.push_back(&change);
  return call.paged(compared->summary, shown.size(),
                    [&](std::size_t index) { return Json::parse(changeJson(*shown[index])); });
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
