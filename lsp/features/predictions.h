#pragma once

// What the editor says of predictions: a hint on each costly access, parts of the hovers, and proven paddings.

#include "lsp/features/markup.h"
#include "lsp/state/file_view.h"

namespace culens::lsp {

/// By line.
[[nodiscard]] std::map<int, std::string> accessHints(const FileView& view);

/// The line's accesses in one kernel: the one with this id if it has any there, or else the worst. With
/// `hot_loop`, also that loop if it is at this line. False, with nothing written, if there is nothing to say.
bool writeAccesses(Markup& page, const FileView& view, int line, const OptionalText& kernel, bool hot_loop);
/// The bound and the hot loop of the first few rows that have a prediction.
void writeBounds(Markup& page, const std::vector<Row>& rows);
[[nodiscard]] std::string iterationText(const Markup& page, const LoopSummary& loop);

struct PaddingEdit {
  std::string title;
  TextEdit edit;
  int access_line = 0;
};

/// Those that were proven on the present text, for an access or a declaration in the range.
[[nodiscard]] std::vector<PaddingEdit> paddingEdits(const FileView& view, const Range& range);

} // namespace culens::lsp
