#pragma once

#include "analyzer/model/facts.h"

#include <map>

namespace culens {

inline constexpr int max_jobs = 1024;
inline constexpr double min_timeout_seconds = 0.001;
inline constexpr double max_timeout_seconds = 1e6;

/// A launch that the source does not give away.
struct ConfiguredLaunch {
  std::string kernel; ///< A kernel pattern.
  Figure block;
  Figure dynamic_shared;
};

/// The contents of culens.toml. Its paths are relative to its folder.
struct Settings {
  OptionalText compile_commands;
  OptionalText compiler;
  std::vector<std::string> archs;
  std::vector<std::string> flags;
  Figure jobs;
  std::optional<double> timeout_seconds;
  bool device_only = false;
  std::int64_t assumed_block = 256;
  std::vector<ConfiguredLaunch> launches;
  std::map<std::string, std::optional<Severity>, std::less<>> rules; ///< An empty value switches a rule off.
};

} // namespace culens
