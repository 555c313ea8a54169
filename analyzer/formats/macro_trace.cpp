#include "analyzer/formats/macro_trace.h"

#include "analyzer/formats/preprocessed.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <utility>

namespace culens {
namespace {

class TraceReader {
public:
  MacroTrace read(std::string_view output) {
    trace_.text.reserve(output.size());
    open("", false);
    for (const std::string_view line : splitLines(output))
      if (const auto marker = parseLineMarker(line))
        readMarker(*marker, line);
      else
        readLine(line);
    closePiece(0);
    return std::move(trace_);
  }

private:
  MacroTrace::Visit& visit() { return trace_.visits[open_.back()]; }

  void open(const std::string& file, bool system) {
    open_.push_back(trace_.visits.size());
    trace_.visits.push_back({file, system, {{}}});
    startPiece();
  }

  void startPiece() { visit().pieces.back() = {{trace_.text.size()}, {trace_.macros.size()}}; }

  void closePiece(std::int64_t include_line) {
    MacroTrace::Piece& piece = visit().pieces.back();
    piece.text.end = trace_.text.size();
    piece.macros.end = trace_.macros.size();
    piece.include_line = include_line;
  }

  void readMarker(const LineMarker& marker, std::string_view line) {
    const std::string_view flags = line.substr(line.rfind('"') + 1);
    // The main file goes on after the built-in macros and the headers of the command line.
    const bool was_built_in = std::exchange(built_in_, marker.file.starts_with('<'));
    if (flags.starts_with(" 1")) {
      open(marker.file, marker.enters_system_header);
    } else if (flags.starts_with(" 2") && open_.size() > 1) {
      closePiece(0);
      open_.pop_back();
      startPiece();
    }
    if (open_.size() == 1 && was_built_in && !built_in_) {
      visit() = {marker.file, false, {{}}};
      startPiece();
    }
    line_ = marker.line;
    trace_.text.append(line) += '\n';
  }

  void readLine(std::string_view line) {
    const bool is_macro = line.starts_with("#define ") || line.starts_with("#undef ");
    const bool is_include = line.starts_with("#include");
    if (is_macro && !built_in_)
      trace_.macros.append(line) += '\n';
    trace_.text.append(is_macro || is_include ? "" : line) += '\n';
    if (is_include) {
      closePiece(line_);
      visit().pieces.emplace_back();
      startPiece();
    }
    ++line_;
  }

  MacroTrace trace_;
  std::vector<std::size_t> open_;
  std::int64_t line_ = 0;
  bool built_in_ = false;
};

std::string bareCode(std::string_view text) {
  std::string code;
  for (const std::string_view line : splitLines(text))
    if (!line.starts_with("# "))
      std::ranges::copy_if(line, std::back_inserter(code), [](char c) { return c != ' ' && c != '\t'; });
  return code;
}

} // namespace

MacroTrace parseMacroTrace(std::string_view output) { return TraceReader().read(output); }

std::vector<IncludeLine> findIncludeLines(std::string_view source) {
  std::vector<IncludeLine> found;
  for (std::int64_t number = 0; std::string_view line : splitLines(source)) {
    ++number;
    if (line = trim(line); !consumePrefix(line, "#"))
      continue;
    if (line = trim(line); !consumePrefix(line, "include"))
      continue;
    line = trim(line);
    const auto close = line.find(line.starts_with('<') ? '>' : '"', 1);
    if ((line.starts_with('<') || line.starts_with('"')) && close != std::string_view::npos) {
      const auto begin = static_cast<std::size_t>(line.data() - source.data());
      found.push_back({number, {begin, begin + close + 1}});
    }
  }
  return found;
}

bool isSameCode(std::string_view left, std::string_view right) { return bareCode(left) == bareCode(right); }

} // namespace culens
