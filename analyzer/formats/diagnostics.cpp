#include "analyzer/formats/diagnostics.h"

#include "analyzer/formats/ptxas_log.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace culens {
namespace {

constexpr std::size_t max_diagnostics = 1000;
constexpr std::size_t max_detail_bytes = 8192;

Severity severityOf(std::string_view word) {
  if (contains(word, "error") || word == "fatal")
    return Severity::error;
  return word == "warning" ? Severity::warning : Severity::info;
}

OptionalText ifPresent(llvm::StringRef text) { return text.empty() ? std::nullopt : OptionalText(text.str()); }

class LineReader {
public:
  [[nodiscard]] std::optional<Diagnostic> read(std::string_view line) const {
    llvm::SmallVector<llvm::StringRef, 8> group;
    if (tool_.match(line, &group))
      return Diagnostic{.severity = severityOf(group[5]),
                        .file = ifPresent(group[3]),
                        .line = parseInteger(group[4]),
                        .code = ifPresent(group[7]),
                        .message = group[8].str()};
    // The front end's caret points into preprocessed text, so it gives no column.
    if (front_end_.match(line, &group))
      return Diagnostic{.severity = severityOf(lowercase(group[3])),
                        .file = group[1].str(),
                        .line = parseInteger(group[2]),
                        .code = ifPresent(group[5]),
                        .message = group[6].str()};
    if (host_.match(line, &group) || host_without_column_.match(line, &group))
      return Diagnostic{.severity = severityOf(group[4]),
                        .file = group[1].str(),
                        .line = parseInteger(group[2]),
                        .column = parseInteger(group[3]),
                        .message = group[5].str()};
    if (unlocated_.match(line, &group))
      return Diagnostic{.severity = severityOf(lowercase(group[2])), .message = group[3].str()};
    return std::nullopt;
  }

private:
  llvm::Regex tool_{"^(ptxas|nvcc|nvlink|fatbinary) ((.*), line ([0-9]+); )?(info|warning|error|fatal) *: "
                    "(\\((C[0-9]+)\\) )?(.*)$"};
  llvm::Regex front_end_{"^([^ ].*)\\(([0-9]+)\\): (catastrophic error|internal error|[Ee]rror|[Ww]arning|remark)"
                         "( #([0-9]+)-?D?)?: (.*)$"};
  llvm::Regex host_{"^([^ ].*):([0-9]+):([0-9]+): (fatal error|error|warning): (.*)$"};
  llvm::Regex host_without_column_{"^([^ ].*):([0-9]+)(): (fatal error|error|warning): (.*)$"};
  llvm::Regex unlocated_{"^([^ ]+: |Command-line )?(fatal error|[Ee]rror|[Ww]arning): (.*)$"};
};

} // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view output) {
  static const LineReader reader;
  std::vector<Diagnostic> diagnostics;
  bool open = false;
  for (const std::string_view line : splitLines(output)) {
    if (line.starts_with("ptxas info") && isPtxasStatistic(trim(line.substr(line.find(':') + 1)))) {
      open = false;
    } else if (line.starts_with(' ') || contains(line, ": note: ")) {
      if (open && diagnostics.back().detail.size() < max_detail_bytes)
        diagnostics.back().detail.append(line.substr(0, max_detail_bytes)).append("\n");
    } else {
      auto diagnostic = reader.read(line.substr(0, max_detail_bytes));
      // Past the limit only errors are kept, so that a flood of warnings cannot hide why a compile failed.
      const bool is_error = diagnostic && diagnostic->severity == Severity::error;
      open = diagnostic && diagnostics.size() < (is_error ? 2 * max_diagnostics : max_diagnostics);
      if (open)
        diagnostics.push_back(std::move(*diagnostic));
    }
  }
  return diagnostics;
}

} // namespace culens
