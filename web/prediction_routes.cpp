// What a GPU is expected to do with one kernel's launch.

#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/prediction_fields.h"
#include "analyzer/predict/bound.h"
#include "analyzer/predict/lane_picture.h"
#include "analyzer/stored/predicting.h"
#include "analyzer/support/text.h"
#include "web/api_call.h"

namespace culens::web {
namespace {

constexpr std::size_t opcodes_of_a_loop = 8;

/// Empty without the parameter.
std::string chosenGpu(const Url& url, const std::vector<std::string>& gpus, const std::string& arch) {
  const OptionalText wanted = url.text("gpu");
  if (!wanted)
    return "";
  const auto found =
      std::ranges::find(gpus, lowercase(*wanted), [](const std::string& gpu) { return lowercase(gpu); });
  if (found == gpus.end())
    throw HttpError(HttpStatus::bad_request, "for {}, gpu has to be one of {}, not '{}'", arch, join(gpus, ", "),
                    *wanted);
  return *found;
}

/// The run's own, or else one that is made now from the stored cubin. Throws the reason if there can be none.
std::shared_ptr<const KernelPrediction> predictionOf(ProjectDatabase& runs, const Run& run,
                                                     const KernelResult& result) {
  if (const OptionalText reason = whyUnpredictable(result))
    throw Error("{}", *reason);
  auto made = predictStored(runs.store(), run, {{&result, launchInputsOf(result, runs.settingsFor(run))}}).front();
  if (made->failure)
    throw Error("{}", *made->failure);
  return made;
}

/// As `culens predict` prints it, with what a page would otherwise have to judge or word by itself.
Json drawablePrediction(const KernelResult& result) {
  const Prediction& prediction = *result.prediction;
  const Bound& bound = *result.bound;
  Json json = toJson(prediction);
  for (std::size_t index = 0; const Access& access : prediction.accesses)
    json["accesses"][index++].update(
        {{"wasteful", isWasteful(access)},
         {"group_lanes", predict::groupLanes(access)},
         {"remedy", isWasteful(access) ? Json(accessRemedy(*result.kernel, access)) : Json()}});
  for (std::size_t index = 0; const UnitWork& work : prediction.work)
    json["work"][index++]["unit_text"] = predict::unitText(work.unit);
  if (prediction.hot_loop)
    json["hot_loop"]["text"] = loopText(*prediction.hot_loop, opcodes_of_a_loop);
  json["bound"] = toJson(bound);
  json["bound"]["unit_text"] = predict::unitText(bound.unit);
  return json;
}

} // namespace

std::string routes::prediction(const Call& call) {
  const CatalogEntry& run = call.run();
  const auto assessment = call.store.assessment(run);
  KernelResult result = resultOf(*assessment, call.path.at("kernel"), call.arch());
  const std::string& arch = result.kernel->arch;
  const std::vector<std::string> gpus = predict::gpusOf(archNumber(arch));
  const std::string gpu = chosenGpu(call.url, gpus, arch);
  // A failure is not remembered, since the user may go and install nvdisasm.
  try {
    return call.remembered(run, [&] {
      const auto made = predictionOf(*call.store.borrowDatabase(), *assessment->run, result);
      attachPrediction(result, *made, gpu);
      const std::string head = dumpJson({{"arch", arch}, {"gpus", gpus}, {"note", nullptr}});
      return withMember(head, "prediction", dumpJson(drawablePrediction(result)));
    });
  } catch (const Error& failure) {
    return dumpJson({{"arch", arch}, {"gpus", Json::array()}, {"note", failure.what()}, {"prediction", nullptr}});
  }
}

} // namespace culens::web
