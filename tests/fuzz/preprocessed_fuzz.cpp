#include "analyzer/formats/kernel_attribute.h"
#include "analyzer/formats/macro_trace.h"
#include "analyzer/formats/preprocessed.h"
#include "tests/fuzz/fuzz.h"

#include <tuple>

void culens::fuzz(std::string_view input) {
  const MacroTrace trace = parseMacroTrace(input);
  for (const MacroTrace::Visit& visit : trace.visits)
    for (const MacroTrace::Piece& piece : visit.pieces)
      require(piece.text.begin <= trace.text.size() && piece.text.end <= trace.text.size() &&
                  piece.macros.begin <= trace.macros.size() && piece.macros.end <= trace.macros.size(),
              "a piece lies within the text");
  for (const IncludeLine& line : findIncludeLines(input))
    require(line.header.begin < line.header.end && line.header.end <= input.size(),
            "a header lies within the source");
  std::ignore = includedFiles(input);
  std::ignore = withKernelAttribute(input, [](const std::string&) { return true; }, 4, "maxnreg(40)");
}
