#pragma once

#include "analyzer/live/live_project.h"

#include <chrono>

namespace culens::lsp {

/// The settings that docs/editors.md describes.
struct Options {
  LiveChoices choices;
  std::vector<Arch> archs;
  bool previews = true;
  bool predictions = true;
  std::chrono::milliseconds preview_delay{25};
  std::chrono::milliseconds pause{1000};         ///< From the end of a preview to the whole compile.
  std::chrono::milliseconds fallback_delay{250}; ///< From an edit that has no preview to the whole compile.
  bool line_hover = true;
  bool notify_figures = false;
  bool notify_status = false;
  OptionalText dashboard_url;
};

} // namespace culens::lsp
