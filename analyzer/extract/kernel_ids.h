#pragma once

#include "analyzer/model/run.h"
#include "analyzer/support/digest.h"

#include <unordered_map>

namespace culens {

/// Gives out the ids of one unit's kernels.
class KernelIds {
public:
  explicit KernelIds(UnitName unit) : unit_(std::move(unit)) {}

  /// A name that comes again is another kernel: a second copy, or a symbol that differs only in what a readable
  /// name leaves out.
  [[nodiscard]] std::string next(const std::string& name) {
    constexpr std::size_t digits = 12;
    KeyBuilder key;
    key.add("name", name).add("unit", unit_.file).add("variant", unit_.variant.value_or(""));
    if (const int earlier = times_named_[name]++; earlier > 0)
      key.add("repeat", std::to_string(earlier));
    return key.finish().substr(0, digits);
  }

private:
  UnitName unit_;
  std::unordered_map<std::string, int> times_named_;
};

} // namespace culens
