#pragma once

// Reading C++ text without parsing it: line markers, include lines and culens's own comments.

#include "analyzer/model/facts.h"

#include <map>
#include <set>
#include <string_view>

namespace culens {

struct LineMarker {
  std::string file;
  std::int64_t line = 0;
  bool enters_system_header = false;
};

/// Reads a line such as `# 12 "a.h" 1 3`.
[[nodiscard]] std::optional<LineMarker> parseLineMarker(std::string_view line);

/// The files that went into preprocessed text, as it spells them, and whether each is a system header.
[[nodiscard]] std::map<std::string, bool> includedFiles(std::string_view preprocessed);

struct HeaderName {
  std::string name;
  bool quoted = false;
  auto operator<=>(const HeaderName&) const = default;
};

/// The headers that source text names in `#include` and `__has_include`, whether or not the line is reached.
[[nodiscard]] std::set<HeaderName> namedHeaders(std::string_view source);

/// The `culens: ignore RULE...` comments. One that stands alone covers the next line of code as well.
[[nodiscard]] std::vector<Suppression> findSuppressions(const std::string& file, std::string_view source);

} // namespace culens
