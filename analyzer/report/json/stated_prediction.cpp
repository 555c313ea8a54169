#include "analyzer/report/json/stated_prediction.h"

#include "analyzer/model/prediction_fields.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/report/json/member_search.h"

#include <algorithm>
#include <cmath>

namespace culens {
namespace {

void addCost(JsonObject& json, const Access& access) {
  json.add("space", access.space).add("kind", access.kind).add("width", access.width);
  json.add("requests", access.requests).add("cost", access.cost).add("ideal", access.ideal);
  json.add("basis", access.basis);
}

Json accessForReport(const Access& access) {
  JsonObject json;
  addCost(json.add("file", access.file).add("line", access.line), access);
  json.add("share", access.share).add("depends_on", access.depends_on);
  if (access.swizzle)
    json.add("swizzle", access.swizzle);
  return json.take();
}

Extent extentOf(const std::vector<std::int64_t>& sizes) {
  Extent extent{1, 1, 1};
  if (sizes.size() > extent.size())
    throw Error("a block or a grid has more than three sizes");
  std::ranges::copy(sizes, extent.begin());
  return extent;
}

LoopSummary loopOf(const KeyedFigures& mix) {
  constexpr std::int64_t most_instructions = 1 << 28;
  LoopSummary loop;
  for (const auto& [opcode, count] : mix) {
    if (count < 0 || count > most_instructions - loop.instructions)
      throw Error("a loop has a number of {} instructions that it cannot have", opcode);
    loop.instructions += loop.mix.emplace_back(MixEntry{opcode, static_cast<int>(count)}).instructions;
  }
  std::ranges::stable_sort(loop.mix, std::greater(), &MixEntry::instructions);
  return loop;
}

} // namespace

Json predictionForReport(const KernelResult& result) {
  if (result.prediction == nullptr)
    return {};
  const Prediction& prediction = *result.prediction;
  JsonObject json;
  json.add("block", prediction.block).add("grid", prediction.grid).add("assumptions", prediction.assumptions);
  json.add("warp_instructions", prediction.warp_instructions).add("active_lanes", prediction.active_lanes);
  json.add("estimated", prediction.estimated).add("notes", prediction.notes);
  json.add("accesses", jsonList(prediction.accesses, accessForReport)).add("hot_loop", prediction.hot_loop);
  return json.add("bound", result.bound ? toJson(*result.bound) : Json()).take();
}

Json predictionForBaseline(const Prediction& prediction) {
  Json accesses = Json::array();
  for (const Access& access : prediction.accesses)
    if (access.cost > access.ideal || access.basis == Basis::data) {
      JsonObject json;
      addCost(json, access);
      accesses.push_back(json.add("share", std::round(access.share * 1000) / 1000).take());
    }
  JsonObject json;
  json.add("assumed", jsonList(prediction.assumptions, std::mem_fn(&Assumption::name)));
  json.add("warp_instructions", prediction.warp_instructions).add("accesses", std::move(accesses));
  if (prediction.hot_loop) {
    JsonObject mix;
    for (const MixEntry& entry : prediction.hot_loop->mix)
      mix.add(entry.category, entry.instructions);
    json.add("hot_loop_mix", mix.take());
  }
  return json.take();
}

JsonSlot StatedPrediction::member(std::string_view key) {
  MemberSearch search(key);
  search("block", block)("grid", grid)("assumptions", prediction.assumptions)("assumed", assumed);
  search("warp_instructions", prediction.warp_instructions)("active_lanes", prediction.active_lanes);
  search("estimated", prediction.estimated)("notes", prediction.notes)("accesses", prediction.accesses);
  return search("hot_loop", prediction.hot_loop)("hot_loop_mix", hot_loop_mix)("bound", bound).found();
}

void StatedPrediction::attachTo(KernelResult& result, Unit& unit) const {
  const auto kept = std::make_shared<KernelPrediction>(
      KernelPrediction{.kernel = result.kernel->id, .target = result.kernel->target, .prediction = prediction});
  Prediction& whole = *kept->prediction;
  whole.block = extentOf(block);
  whole.grid = extentOf(grid);
  for (const std::string& name : assumed)
    whole.assumptions.push_back({name, "?"});
  if (!hot_loop_mix.empty())
    whole.hot_loop = loopOf(hot_loop_mix);
  result.prediction = &whole;
  if (bound)
    result.bound = std::make_shared<const Bound>(*bound);
  unit.predictions.push_back(kept);
}

} // namespace culens
