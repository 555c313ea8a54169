#pragma once

#include "analyzer/live/live_result.h"
#include "analyzer/support/line_map.h"

namespace culens {

/// Moves lines from one state of the sources to another.
class LineMover {
public:
  LineMover(const SourceTexts& from, const SourceTexts& to) {
    for (const auto& [file, text] : from)
      if (const auto later = to.find(file); later != to.end() && *later->second != *text)
        maps_.try_emplace(file, *text, *later->second);
  }

  void operator()(const std::string& file, int& line) const {
    if (const auto map = maps_.find(file); map != maps_.end())
      line = map->second.forward(line);
  }

  void operator()(const OptionalText& file, Figure& line) const {
    if (!file || !line)
      return;
    int moved = static_cast<int>(*line);
    (*this)(*file, moved);
    line = moved;
  }

  [[nodiscard]] bool survives(const std::string& file, int line) const {
    const auto map = maps_.find(file);
    return map == maps_.end() || map->second.survives(line);
  }

private:
  std::map<std::string, LineMap> maps_;
};

/// The result's facts, on the lines that they have in these sources.
[[nodiscard]] UnitFacts movedFacts(const LiveResult& result, const SourceTexts& to);

} // namespace culens
