#include "analyzer/occupancy/gpus.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace culens {
namespace {

struct Generation {
  int number;
  std::string_view names; ///< Divided by commas.
};

constexpr auto generations = std::to_array<Generation>({
    {60, "P100,Quadro GP100"},
    {61,
     "P4,P40,GTX 1050,GTX 1060,GTX 1070,GTX 1080,Titan Xp,Quadro P2000,Quadro P4000,Quadro P5000,Quadro P6000"},
    {70, "V100,V100S,Titan V,Quadro GV100"},
    {72, "Jetson Xavier,Jetson AGX Xavier,Xavier"},
    {75, "T4,GTX 1650,GTX 1660,RTX 2060,RTX 2070,RTX 2080,Titan RTX,Quadro RTX 3000,Quadro RTX 4000,"
         "Quadro RTX 5000,Quadro RTX 6000,Quadro RTX 8000"},
    {80, "A100,A30,A800"},
    {86, "A2,A10,A10G,A16,A40,RTX 3050,RTX 3060,RTX 3070,RTX 3080,RTX 3090,RTX A2000,RTX A4000,RTX A4500,"
         "RTX A5000,RTX A5500,RTX A6000"},
    {87, "Jetson Orin,Jetson AGX Orin,Orin"},
    {89, "L4,L20,L40,L40S,RTX 4050,RTX 4060,RTX 4070,RTX 4080,RTX 4090,RTX 2000 Ada,RTX 4000 Ada,"
         "RTX 4000 SFF Ada,RTX 4500 Ada,RTX 5000 Ada,RTX 5880 Ada,RTX 6000 Ada"},
    {90, "H100,H200,H20,H800,GH200"},
    {100, "B200,GB200"},
    {103, "B300,GB300"},
    {110, "Jetson Thor,Jetson AGX Thor,Thor"},
    {120, "RTX 5050,RTX 5060,RTX 5070,RTX 5080,RTX 5090,RTX PRO 2000,RTX PRO 4000,RTX PRO 4500,"
          "RTX PRO 5000,RTX PRO 6000"},
    {121, "GB10,DGX Spark"},
});

constexpr std::string_view separators = " -_";

/// What is left of `text` after `name`, whatever divides the words of either. Absent if it does not start so.
std::optional<std::string_view> afterName(std::string_view text, std::string_view name) {
  for (const char letter : lowercase(name)) {
    if (letter == ' ')
      continue;
    text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
    if (!consumePrefix(text, {&letter, 1}))
      return std::nullopt;
  }
  return text;
}

Figure mostSmsOf(std::string_view name) {
  static const std::map<std::string_view, std::int64_t> counts{
      {"P100", 56},          {"V100", 80},         {"T4", 40},       {"A100", 108}, {"A30", 56},    {"A10", 72},
      {"A40", 84},           {"RTX A6000", 84},    {"RTX 3090", 84}, {"L4", 58},    {"L40", 142},   {"L40S", 142},
      {"RTX 6000 Ada", 142}, {"RTX 4090", 128},    {"H100", 132},    {"H200", 132}, {"GH200", 132}, {"B200", 148},
      {"RTX 5090", 170},     {"RTX PRO 6000", 188}};
  const auto found = counts.find(name);
  return found != counts.end() ? Figure(found->second) : std::nullopt;
}

/// Jetson's GPUs, to which NVIDIA's promise of binary compatibility within a major version does not extend.
bool isTegra(int number) { return std::ranges::count(std::array{53, 62, 72, 87, 101, 110}, number) > 0; }

} // namespace

Gpu gpuNamed(std::string_view name) {
  if (const auto arch = parseArch(name); arch && !arch->is_virtual)
    return {Arch{arch->number}.name(), arch->number};

  const std::string lower = lowercase(trim(name));
  std::string_view model = lower;
  for (const char* brand : {"NVIDIA", "GeForce", "Tesla"})
    model = afterName(model, brand).value_or(model);
  for (const Generation& generation : generations)
    for (const std::string_view known : split(generation.names, ','))
      // A variant may follow, as in `H100 PCIe`, but an A10 is no A100.
      if (const auto rest = afterName(model, known);
          rest && (rest->empty() || rest->starts_with("ti") || contains(separators, rest->substr(0, 1))))
        return {std::string(known), generation.number, mostSmsOf(known)};
  throw Error("'{}' is no GPU that culens knows; write a name such as A100 or RTX 4090, or its architecture, such "
              "as sm_89",
              name);
}

OptionalText whyCannotCompile(std::string_view toolkit_version, int number) {
  using Version = std::pair<std::int64_t, std::int64_t>;
  static const std::map<int, Version> first_with{{87, {11, 4}},  {88, {13, 0}},  {89, {11, 8}},  {90, {11, 8}},
                                                 {100, {12, 8}}, {101, {12, 8}}, {103, {12, 9}}, {110, {13, 0}},
                                                 {120, {12, 8}}, {121, {12, 9}}};
  const Figure major = consumeInteger(toolkit_version);
  const Figure minor = consumePrefix(toolkit_version, ".") ? consumeInteger(toolkit_version) : std::nullopt;
  if (!major || !minor)
    return std::nullopt;
  if (*major >= 13 && (number < 75 || number == 101))
    return fmt::format("CUDA {}.{} no longer compiles for sm_{}, which needs CUDA 12", *major, *minor, number);
  if (const auto first = first_with.find(number);
      first != first_with.end() && Version(*major, *minor) < first->second)
    return fmt::format("CUDA {}.{} cannot compile for sm_{}, which needs {}.{} or later", *major, *minor, number,
                       first->second.first, first->second.second);
  return std::nullopt;
}

std::vector<Gpu> familiarGpus() {
  std::vector<Gpu> gpus;
  for (const char* name : {"T4", "A100", "RTX 3090", "RTX 4090", "H100", "B200", "RTX 5090"})
    gpus.push_back(gpuNamed(name));
  return gpus;
}

bool canLoad(const Gpu& gpu, const Arch& image) {
  if (image.number == gpu.number)
    return true;
  if (image.number > gpu.number || image.suffix == "a")
    return false;
  if (image.is_virtual && image.suffix.empty())
    return true;
  return image.number / 10 == gpu.number / 10 && !isTegra(image.number) && !isTegra(gpu.number);
}

const Arch* imageFor(const Gpu& gpu, std::span<const Arch> images) {
  const auto rank = [](const Arch& image) {
    return std::tuple(!image.is_virtual, image.number, image.suffix == "a", image.suffix == "f");
  };
  const Arch* best = nullptr;
  for (const Arch& image : images)
    if (canLoad(gpu, image) && (best == nullptr || rank(image) > rank(*best)))
      best = &image;
  return best;
}

} // namespace culens
