#include "analyzer/slicing/unit_text.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

bool yieldsAnything(const MacroTrace& trace, const MacroTrace::Visit& visit) {
  return visit.pieces.size() > 1 || !visit.pieces.front().macros.in(trace.macros).empty() ||
         !isSameCode(visit.pieces.front().text.in(trace.text), "");
}

/// Which of the lines ends the piece; their number if none does.
std::size_t positionOf(const MacroTrace::Piece& piece, const std::vector<IncludeLine>& lines) {
  return static_cast<std::size_t>(std::ranges::find(lines, piece.include_line, &IncludeLine::line) -
                                  lines.begin());
}

std::string asLiteral(const std::string& text) {
  return '"' + replaceAll(replaceAll(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

} // namespace

std::optional<MacroTrace> UnitText::trace(const Command& command, const ProcessLimits& limits) const {
  Command tracing = command;
  tracing.arguments.insert(tracing.arguments.end(), {"-dD", "-dI", "-w"});
  if (!compilation_.context.runner(tracing, limits).succeeded())
    return std::nullopt;
  return parseMacroTrace(readFile(step_.product.value_or("")));
}

void UnitText::readAll(const Overlay& buffers, const ProcessLimits& limits) {
  Command command = compilation_.commandFor(step_.arguments);
  buffers.applyTo(command);
  std::optional<MacroTrace> whole = trace(command, limits);
  if (!whole)
    throw Error("the preprocessor did not get through the unit");

  MacroTrace read = std::move(*whole);
  std::map<fs::path, Source> sources;
  std::set<fs::path> library;
  for (const MacroTrace::Visit& visit : read.visits) {
    const fs::path file = resolvePath(visit.file, compilation_.invocation.directory);
    if (((visit.system || toolkit_.hold(file)) && !buffers.texts().contains(file)) || !buffers.isFile(file)) {
      library.insert(file);
      continue;
    }
    const auto [entry, is_new] = sources.try_emplace(file);
    Source& source = entry->second;
    if (is_new) {
      buffers.requireOpened(file);
      source.text = buffers.read(file);
      source.current = source.digest = digestOf(source.text);
    }
    if (yieldsAnything(read, visit))
      source.visits.push_back(&visit);
  }
  trace_ = std::move(read);
  sources_ = std::move(sources);
  library_ = std::move(library);
}

/// The file's pieces for a new text. Absent if that text may change what other files give.
std::optional<std::vector<std::string>> UnitText::readAlone(const Source& source, std::string_view text,
                                                            const ProcessLimits& limits) const {
  const std::vector<MacroTrace::Piece>& pieces = source.visits.front()->pieces;
  const std::string_view old_text = withoutByteOrderMark(source.text);
  text = withoutByteOrderMark(text);
  const std::vector<IncludeLine> old_lines = findIncludeLines(old_text);
  const std::vector<IncludeLine> lines = findIncludeLines(text);
  if (!std::ranges::equal(
          old_lines, lines, {}, [&](const IncludeLine& line) { return line.header.in(old_text); },
          [&](const IncludeLine& line) { return line.header.in(text); }) ||
      contains(text, "__has_include"))
    return std::nullopt;

  // Each header is replaced by one with just its macros. One that was not reached before has no such file.
  const fs::path folder = compilation_.folder() / "alone";
  fs::remove_all(folder);
  fs::create_directory(folder);
  for (std::size_t index = 0; index + 1 < pieces.size(); ++index)
    writeFile(folder / fmt::format("{}.h", positionOf(pieces[index], old_lines)),
              MacroTrace::Span{pieces[index].macros.end, pieces[index + 1].macros.begin}.in(trace_.macros));
  writeFile(folder / "before.h", std::string_view(trace_.macros).substr(0, pieces.front().macros.begin));
  std::string alone = fmt::format("#line 1 {}\n", asLiteral(source.visits.front()->file));
  std::size_t copied = 0;
  for (std::size_t position = 0; position < lines.size(); ++position) {
    alone.append(text.substr(copied, lines[position].header.begin - copied)) += fmt::format("\"{}.h\"", position);
    copied = lines[position].header.end;
  }
  writeFile(folder / "alone.cu", alone.append(text.substr(copied)) + "\n\n__COUNTER__\n");

  std::vector<std::string> arguments;
  for (auto word = step_.arguments.begin(); word != step_.arguments.end(); ++word)
    if (*word == "-include" || *word == "-imacros")
      ++word;
    else
      arguments.push_back(*word == compilation_.invocation.source ? (folder / "alone.cu").string() : *word);
  arguments.insert(arguments.end(), {"-include", folder / "before.h"});
  const std::optional<MacroTrace> result = trace(compilation_.commandFor(std::move(arguments)), limits);
  // A file that counts would have started at another number in the unit.
  if (!result || result->visits.front().pieces.size() != pieces.size() || !trim(result->text).ends_with("\n0"))
    return std::nullopt;

  std::vector<std::string> texts;
  for (std::size_t index = 0; const MacroTrace::Piece& piece : result->visits.front().pieces) {
    const MacroTrace::Piece& old = pieces[index++];
    const bool ends_unit = old.text.end == trace_.text.size();
    if (positionOf(piece, lines) != positionOf(old, old_lines) ||
        (!ends_unit && piece.macros.in(result->macros) != old.macros.in(trace_.macros)))
      return std::nullopt;
    texts.emplace_back(piece.text.in(result->text));
  }
  texts.back().resize(texts.back().rfind('0'));
  return texts;
}

/// False if all has to be read again.
bool UnitText::refresh(const fs::path& file, Source& source, const Overlay& buffers,
                       const ProcessLimits& limits) const {
  const auto open = buffers.texts().find(file);
  const Digest digest = open != buffers.texts().end()
                            ? digestOf(*open->second)
                            : compilation_.context.files.stateOf(file).value_or(FileStates::State()).digest;
  if (digest == source.current)
    return true;
  std::optional<std::vector<std::string>> pieces = std::vector<std::string>();
  if (digest != source.digest) {
    if (digest.empty() || source.visits.size() != 1)
      return false;
    // The trace does not tell all: a macro that `#pragma pop_macro` brings back is missing from it.
    if (!source.stands_alone) {
      const auto again = readAlone(source, source.text, limits);
      if (limits.cancellation != nullptr && limits.cancellation->requested())
        return false;
      source.stands_alone =
          again && std::ranges::equal(*again, source.visits.front()->pieces, isSameCode, {},
                                      [&](const MacroTrace::Piece& piece) { return piece.text.in(trace_.text); });
    }
    pieces = *source.stands_alone ? readAlone(source, buffers.read(file), limits) : std::nullopt;
  }
  if (!pieces)
    return false;
  source.pieces = std::move(*pieces);
  source.current = digest;
  return true;
}

std::string UnitText::splice() const {
  std::map<std::size_t, std::pair<std::size_t, std::string_view>> replacements;
  for (const auto& [file, source] : sources_)
    for (std::size_t index = 0; index < source.pieces.size(); ++index) {
      const MacroTrace::Span& old = source.visits.front()->pieces[index].text;
      replacements[old.begin] = {old.end, source.pieces[index]};
    }
  std::string text;
  text.reserve(trace_.text.size() + trace_.text.size() / 16);
  std::size_t copied = 0;
  for (const auto& [begin, replacement] : replacements) {
    text.append(trace_.text, copied, begin - copied).append(replacement.second);
    copied = replacement.first;
  }
  text.append(trace_.text, copied);
  return text;
}

std::string UnitText::read(const Overlay& buffers, const ProcessLimits& limits) {
  const bool holds = !sources_.empty() && std::ranges::none_of(buffers.texts(), [&](const auto& open) {
    return library_.contains(open.first);
  }) && std::ranges::all_of(sources_, [&](auto& entry) {
    return refresh(entry.first, entry.second, buffers, limits);
  });
  if (!holds)
    readAll(buffers, limits);
  return splice();
}

bool UnitText::isOf(const std::vector<SourceFile>& sources) const {
  return std::ranges::all_of(sources, [&](const SourceFile& compiled) {
    const auto found = sources_.find(compilation_.context.root / compiled.file);
    return found == sources_.end() || found->second.current == compiled.text;
  });
}

} // namespace culens
