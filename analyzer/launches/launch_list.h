#pragma once

#include "analyzer/launches/source_index.h"

namespace culens {

/// Keeps one record for each different launch. A line that is reached in many ways, as in a loop, mostly differs
/// in its arguments: only those that are always the same are kept.
class LaunchList {
public:
  /// By their offsets.
  using Arguments = std::map<std::int64_t, std::int64_t>;

  void add(std::optional<std::size_t> kernel, const Launch& launch, Arguments arguments);
  [[nodiscard]] std::vector<SourceLaunch> all() const;

private:
  struct Variant {
    Launch launch;
    Arguments arguments;
  };
  using Grid = std::array<Figure, 3>;

  std::map<std::pair<std::optional<std::size_t>, Launch>, std::map<Grid, Variant>> launches_;
};

} // namespace culens
