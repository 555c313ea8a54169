#pragma once

// The server's values as the protocol writes them.

#include "lsp/features/diagnostics.h"
#include "lsp/rpc/message.h"
#include "lsp/state/workbench.h"

namespace culens::lsp {

/// What the client said it can do.
struct Abilities {
  bool markdown = false;
  bool lenses = false;
  bool lens_refresh = false;
  bool hint_refresh = false;
  bool progress = false;
  bool related_places = false;
  bool show_document = false;
  bool apply_edit = false;
  bool versioned_edits = false;
  bool utf8 = false;
};

[[nodiscard]] Abilities readAbilities(const Json& capabilities);
/// Takes over the settings that are there, and returns a sentence on each that is wrong.
[[nodiscard]] std::vector<std::string> readSettings(const Json& settings, Options& options);

/// These throw if a member is missing or of another type.
[[nodiscard]] Position readPosition(const Json& json);
[[nodiscard]] Range readRange(const Json& json);
[[nodiscard]] std::string readUri(const Json& params);
/// Absent for null.
[[nodiscard]] OptionalText readText(const Json& json);

[[nodiscard]] Json jsonOf(const Position& position);
[[nodiscard]] Json jsonOf(const Range& range);
[[nodiscard]] Json jsonOf(const Problem& problem, const Workbench& workbench, const Abilities& abilities);
[[nodiscard]] Json workspaceEdit(const Document& document, const std::vector<TextEdit>& edits,
                                 const Abilities& abilities);

template <class T>
[[nodiscard]] Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

} // namespace culens::lsp
