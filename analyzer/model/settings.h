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
  std::optional<Extent> block;
  Figure dynamic_shared;
  std::optional<Extent> grid;
  std::vector<std::pair<std::string, std::string>> arguments; ///< Parameters' names, and their values as text.
  std::int64_t line = 0;                                      ///< In culens.toml.
  OptionalText file; ///< A pattern for the unit, or the file that defines the kernel.
};

/// Units that are linked together, in place of the groups that culens finds itself.
struct ConfiguredLink {
  std::vector<std::string> files;     ///< Patterns for the units' names.
  std::vector<std::string> libraries; ///< Archives and objects with device code.
};

/// Which kernels an analysis predicts. `some` are those that it can predict without becoming much slower.
enum class PredictionScope : std::uint8_t { none, some, all };
constexpr auto namesOf(PredictionScope /*tag*/) { return std::array{"none", "some", "all"}; }

/// The contents of culens.toml. Its paths are relative to its folder.
struct Settings {
  OptionalText compile_commands;
  OptionalText compiler;
  std::vector<std::string> archs;
  std::vector<std::string> flags;
  Figure jobs;
  std::optional<double> timeout_seconds;
  bool device_only = false;
  PredictionScope predictions = PredictionScope::some;
  std::vector<ConfiguredLink> links;
  std::vector<std::string> name_expressions; ///< The template kernels that NVRTC is to instantiate.
  std::vector<std::string> gpus;             ///< That every kernel has to run on.
  std::int64_t assumed_block = 256;
  std::vector<ConfiguredLaunch> launches;
  std::map<std::string, std::optional<Severity>, std::less<>> rules; ///< An empty value switches a rule off.
};

} // namespace culens
