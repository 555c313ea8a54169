// Usage: predict_launches FOLDER
// Predicts each launch that tests/predictions/record.sh recorded in the folder, and prints a line of JSON for it.

#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/binary/kernel_image.h"
#include "analyzer/predict/bound.h"
#include "analyzer/predict/predict.h"
#include "analyzer/support/files.h"

#include <chrono>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

namespace {

using namespace culens;
using nlohmann::json;

/// Pointers keep only their alignment.
LaunchInputs inputsOf(const json& launch) {
  LaunchInputs inputs{.block = launch["block"].get<Extent>(),
                      .grid = launch["grid"].get<Extent>(),
                      .dynamic_shared = launch["dynamic_shared"].get<std::int64_t>()};
  const auto bytes = launch["parameters"].get<std::vector<std::int64_t>>();
  const auto pointers = launch["pointers"].get<std::set<std::int64_t>>();
  for (std::int64_t offset = 0; offset < std::ssize(bytes); offset += inputs.arguments.back().bytes)
    inputs.arguments.push_back(pointers.contains(offset)
                                   ? KernelArgument{"", offset, 8, ValueKind::pointer, bytes[offset]}
                                   : KernelArgument{"", offset, 1, ValueKind::integer, bytes[offset]});
  return inputs;
}

json predicted(const json& launch, const std::string& bytes, const std::string& listing) {
  const auto name = launch["mangled"].get<std::string>();
  const Cubin cubin = parseCubin(bytes);
  const KernelImage image = readKernelImages(bytes).at(name);
  predict::KernelFacts facts{cubin.arch.number, image.parameter_base, cubin.functions.at(name).shared_bytes};
  if (image.constant_banks.contains(2))
    facts.constant_banks.emplace_back(image.constant_banks.at(2));
  const sass::Code code = sass::parseCode(sass::sectionsReachedFrom(name, sass::splitSections(listing)));
  const LaunchInputs inputs = inputsOf(launch);

  const std::clock_t start = std::clock();
  const Prediction prediction = predict::predictLaunch(code, facts, inputs, [](const std::string& file) {
    return file.find("/targets/") == std::string::npos && !file.starts_with("/usr/");
  });
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  const Bound bound = predict::boundOf(prediction, facts.sm, "", std::nullopt);
  json result{
      {"mangled", name},           {"seconds", seconds},    {"warp_instructions", prediction.warp_instructions},
      {"notes", prediction.notes}, {"bound", bound.cycles}, {"unit", bound.unit},
      {"accesses", json::array()}};
  for (const Access& access : prediction.accesses)
    result["accesses"].push_back({{"line", access.line.value_or(0)},
                                  {"space", nameOf(access.space)},
                                  {"basis", nameOf(access.basis)},
                                  {"requests", access.requests},
                                  {"cost", access.cost.value_or(0)},
                                  {"ideal", access.ideal.value_or(0)},
                                  {"share", access.share},
                                  {"fault", access.misaligned_at || access.out_of_bounds_at},
                                  {"instructions", access.instructions}});
  return result;
}

} // namespace

int main(int argc, char** argv) {
  const fs::path folder = argc == 2 ? argv[1] : ".";
  std::ifstream launches(folder / "launches.jsonl");
  for (std::string line; std::getline(launches, line);) {
    const json launch = json::parse(line);
    for (fs::path file : fs::directory_iterator(folder))
      if (const std::string bytes = file.extension() == ".cubin" ? readFile(file) : "";
          !bytes.empty() && parseCubin(bytes).functions.contains(launch["mangled"].get<std::string>())) {
        std::cout << predicted(launch, bytes, readFile(file.replace_extension(".sass"))) << '\n';
        break;
      }
  }
}
