#pragma once

#include "analyzer/predict/predict.h"
#include "tests/analyzer/sass/assemble.h"

namespace culens::predict {

inline const KernelFacts ampere{.sm = 80, .parameter_base = 0x160, .static_shared = 4096};

/// A pointer at c[0x0][0x160], and then 32-bit integers `a`, `b` and so on from c[0x0][0x168].
inline std::vector<KernelArgument> pointerAnd(const std::vector<Figure>& numbers) {
  std::vector<KernelArgument> arguments{{"p", 0, 8, ValueKind::pointer}};
  for (const Figure& number : numbers) {
    const auto place = std::ssize(arguments) - 1;
    arguments.push_back(
        {std::string(1, static_cast<char>('a' + place)), 8 + 4 * place, 4, ValueKind::integer, number});
  }
  return arguments;
}

inline LaunchInputs oneWarp(const std::vector<Figure>& numbers = {}) {
  return {
      .block = Extent{32, 1, 1}, .grid = Extent{1, 1, 1}, .dynamic_shared = 0, .arguments = pointerAnd(numbers)};
}

inline Prediction predictText(std::string_view statements, const LaunchInputs& inputs = oneWarp()) {
  return predictLaunch(sass::assemble(statements), ampere, inputs, [](const std::string&) { return true; });
}

} // namespace culens::predict
