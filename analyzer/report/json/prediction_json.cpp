#include "analyzer/report/json/prediction_json.h"

#include "analyzer/findings/launch_inputs.h"
#include "analyzer/model/tuning_fields.h"
#include "analyzer/report/json/json_values.h"

namespace culens {
namespace {

Json identityJson(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  return {{"id", kernel.id},
          {"name", kernel.name},
          {"arch", kernel.arch},
          {"unit", result.unit->name.file},
          {"file", toJson(kernel.file)},
          {"line", toJson(kernel.line)}};
}

Json predictedKernelJson(const KernelResult& result, const KernelPrediction& made, const ConflictFixes& fixes) {
  Json json = identityJson(result);
  json.update(toJson(*result.prediction));
  for (std::size_t index = 0; index < result.prediction->accesses.size(); ++index)
    if (const auto fix = fixes.find(&result.prediction->accesses[index]); fix != fixes.end())
      json["accesses"][index]["fix"] = toJson(fix->second);
  json["dynamic_shared"] = toJson(made.inputs.dynamic_shared);
  Json& arguments = json["arguments"] = Json::object();
  for (const KernelArgument& argument : made.inputs.arguments)
    if (argument.value)
      arguments[argument.name] = argumentText(argument);
  json["bound"] = toJson(*result.bound);
  return json;
}

} // namespace

std::string predictionsJson(const Assessment& assessment, const KernelPredictions& made,
                            const ConflictFixes& fixes) {
  std::vector<std::size_t> predicted;
  std::vector<std::size_t> left_out;
  for (std::size_t index = 0; index < made.size(); ++index)
    (made[index]->prediction ? predicted : left_out).push_back(index);
  return JsonDocument()
      .add("format_version", report_format_version)
      .addLines(
          "kernels", predicted,
          [&](std::size_t index) { return predictedKernelJson(assessment.kernels[index], *made[index], fixes); })
      .addLines("not_predicted", left_out,
                [&](std::size_t index) {
                  Json json = identityJson(assessment.kernels[index]);
                  json["reason"] = toJson(made[index]->failure);
                  return json;
                })
      .take();
}

} // namespace culens
