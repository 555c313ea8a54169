#include "analyzer/formats/ptx.h"

#include "analyzer/formats/ptx_flow.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%'; }

std::string_view leadingName(std::string_view text) {
  return llvm::StringRef(text).ltrim().take_while(isNameCharacter);
}

/// `loc` for text that starts with `.loc`; empty if it starts with no directive.
std::string_view leadingDirective(std::string_view text) {
  return consumePrefix(text, ".") ? llvm::StringRef(text).take_while(isNameCharacter) : "";
}

/// Moves through PTX, over comments and strings, counting lines.
class Scanner {
public:
  Scanner(std::string_view text, int line) : text_(text), line_(line) {}

  [[nodiscard]] bool done() const { return at_ >= text_.size(); }
  [[nodiscard]] char current() const { return done() ? '\0' : text_[at_]; }
  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }

  void advance(std::size_t count = 1) {
    for (; count > 0 && !done(); --count)
      line_ += text_[at_++] == '\n' ? 1 : 0;
  }

  void skipBlanks() {
    while (!done())
      if (llvm::isSpace(current()))
        advance();
      else if (!skipComment())
        return;
  }

  /// Stops at the next `first` or `second` that is code.
  void skipTo(char first, char second) {
    while (true) {
      const auto is_stop = [=](char c) { return c == first || c == second || c == '"' || c == '/'; };
      // Nearly all of a module passes through here, so it goes in blocks that the compiler vectorizes.
      for (constexpr std::size_t block = 32; at_ + block <= text_.size(); at_ += block) {
        std::uint8_t stops = 0;
        std::uint8_t lines = 0;
        for (std::size_t index = 0; index < block; ++index) {
          stops |= is_stop(text_[at_ + index]) ? 1 : 0;
          lines += text_[at_ + index] == '\n' ? 1 : 0;
        }
        if (stops != 0)
          break;
        line_ += lines;
      }
      while (!done() && !is_stop(current()))
        advance();
      if (done() || current() == first || current() == second)
        return;
      if (current() == '"')
        skipPast("\"", 1);
      else if (!skipComment())
        advance();
    }
  }

  /// From an opening brace to just past its partner. False if the text ends first.
  bool skipBlock() {
    int depth = 0;
    do {
      skipTo('{', '}');
      if (done())
        return false;
      depth += current() == '{' ? 1 : -1;
      advance();
    } while (depth > 0);
    return true;
  }

  std::string_view takeLine() {
    const std::string_view line = rest().substr(0, rest().find('\n'));
    at_ += line.size();
    return line;
  }

private:
  bool skipComment() {
    if (current() != '/')
      return false;
    if (rest().starts_with("//"))
      takeLine();
    else if (rest().starts_with("/*"))
      skipPast("*/", 2);
    else
      return false;
    return true;
  }

  void skipPast(std::string_view close, std::size_t open_size) {
    const auto end = rest().find(close, open_size);
    advance(end == std::string_view::npos ? rest().size() : end + close.size());
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int line_;
};

/// The product of the numbers after a directive such as `.maxntid 16, 16, 1`.
Figure directiveProduct(std::string_view header, std::string_view directive) {
  const auto at = header.find(directive);
  if (at == std::string_view::npos)
    return std::nullopt;
  header.remove_prefix(at + directive.size());
  Figure product;
  do {
    if (const auto factor = consumeInteger(header))
      product =
          std::min<std::int64_t>(product.value_or(1) * std::clamp<std::int64_t>(*factor, 0, INT32_MAX), INT32_MAX);
  } while (consumePrefix(header, ","));
  return product;
}

/// Reads `.visible .entry NAME(...) .maxntid ...` or `.func (.param .b32 result) NAME(...)`.
std::optional<PtxFunction> readHeader(std::string_view header) {
  const auto entry = header.find(".entry");
  const auto keyword = std::min(entry, header.find(".func"));
  if (keyword == std::string_view::npos)
    return std::nullopt;
  const bool is_kernel = keyword == entry;
  std::string_view rest = trim(header.substr(keyword + (is_kernel ? 6 : 5)));
  while (rest.starts_with('(') || rest.starts_with(".attribute")) {
    const auto close = rest.find_first_not_of(')', rest.find(')'));
    rest = close == std::string_view::npos ? "" : trim(rest.substr(close));
  }
  return PtxFunction{.name = leadingName(rest),
                     .is_kernel = is_kernel,
                     .max_threads = directiveProduct(rest, ".maxntid"),
                     .min_blocks = directiveProduct(rest, ".minnctapersm"),
                     .required_threads = directiveProduct(rest, ".reqntid")};
}

/// Reads a directive that ends with its line instead of a semicolon. False if the scanner is at something else.
bool readLineDirective(Scanner& scanner, PtxModule& module) {
  const std::string_view name = leadingDirective(scanner.rest());
  if (name != "version" && name != "target" && name != "address_size" && name != "file" && name != "loc")
    return false;
  std::string_view line = trim(scanner.takeLine().substr(name.size() + 1));
  if (name == "target") {
    module.target = leadingName(line);
    module.debug = contains(line, "debug");
  } else if (name == "file") {
    const auto number = consumeInteger(line);
    line = trim(line);
    if (auto path = consumeQuoted(line); number && path)
      module.files[static_cast<int>(*number)] = std::move(*path);
  }
  return true;
}

/// From `standard.py:293:36 @[ kernels.py:24:44`, in which the files have no folders.
void addCommentedCallers(const PtxModule& module, std::string_view callers, std::vector<SourceLine>& chain) {
  for (const llvm::StringRef caller : llvm::split(callers, " @[ ")) {
    auto [name, line] = caller.rsplit(':');
    if (const auto [file, number] = name.rsplit(':'); parseInteger(number))
      std::tie(name, line) = std::pair(file, number);
    const auto is_named = [&](const auto& entry) {
      return entry.second == name || entry.second.ends_with("/" + name.str());
    };
    const auto file = std::ranges::find_if(module.files, is_named);
    if (const Figure number = parseInteger(line); file != module.files.end() && number > 0 && number <= INT32_MAX)
      chain.push_back({file->second, static_cast<int>(*number)});
  }
}

class BodyReader {
public:
  PtxBody read(const PtxFunction& function, PtxDetail detail) {
    Scanner scanner(function.text, function.first_line);
    scanner.advance(function.body_offset);
    for (scanner.skipBlanks(); !scanner.done(); scanner.skipBlanks()) {
      const std::string_view name = leadingName(scanner.rest());
      const std::string_view after_name = scanner.rest().substr(name.size());
      if (scanner.current() == '{' || scanner.current() == '}') {
        scanner.current() == '{' ? flow_.openScope() : flow_.closeScope();
        scanner.advance();
      } else if (leadingDirective(scanner.rest()) == "loc") {
        if (const std::string_view line = scanner.takeLine(); detail == PtxDetail::all)
          readLocation(line.substr(4));
      } else if (!name.empty() && llvm::StringRef(after_name)
                                      .drop_while([](char c) { return c == ' ' || c == '\t'; })
                                      .starts_with(":")) {
        flow_.addLabel(name, body_.instructions.size());
        scanner.advance(name.size() + after_name.find(':') + 1);
      } else {
        const std::size_t start = scanner.offset();
        const int line = scanner.line();
        scanner.skipTo(';', ';');
        readStatement(scanner.since(start), line);
        scanner.advance();
      }
    }
    if (detail == PtxDetail::all)
      flow_.assignLoopDepths(body_.instructions);
    return std::move(body_);
  }

private:
  using Position = std::array<int, 3>;

  static Position readPosition(std::string_view& text) {
    Position position{};
    for (int& number : position)
      number = static_cast<int>(consumeInteger(text).value_or(0));
    return position;
  }

  /// `inlined_at` names a position; the latest `.loc` of that position holds the rest of the chain.
  void readLocation(std::string_view text) {
    const Position position = readPosition(text);
    PtxLocation location{position[0], position[1]};
    if (const auto at = text.find("inlined_at"); at != std::string_view::npos) {
      text.remove_prefix(at + 10);
      const Position caller = readPosition(text);
      if (!latest_.contains(caller))
        addLocation(caller, {caller[0], caller[1]});
      location.inlined_at = latest_[caller];
    } else {
      location.callers = between(text, "@[ ", " ]");
    }
    addLocation(position, location);
  }

  void addLocation(const Position& position, const PtxLocation& location) {
    latest_[position] = static_cast<int>(body_.locations.size());
    body_.locations.push_back(location);
  }

  void readStatement(std::string_view text, int line) {
    if (text.starts_with(".local"))
      body_.local_bytes +=
          std::clamp<std::int64_t>(parseInteger(between(text, "[", "]")).value_or(0), 0, UINT32_MAX);
    if (consumePrefix(text, ".branchtargets"))
      branch_targets_ = std::exchange(text, "");
    if (text.empty() || text.starts_with('.'))
      return;
    const auto is_space = [](char c) { return llvm::isSpace(c); };
    llvm::StringRef rest = text;
    const bool guarded = rest.starts_with("@");
    if (guarded)
      rest = trim(rest.drop_until(is_space));
    const llvm::StringRef opcode = rest.take_until(is_space);
    llvm::StringRef operands = trim(rest.drop_front(opcode.size()));
    const std::size_t index = body_.instructions.size();
    body_.instructions.push_back(
        {trim(text), opcode, operands, guarded, line, static_cast<int>(body_.locations.size()) - 1});
    if (opcode.starts_with("bra"))
      flow_.addBranch(operands, index);
    if (opcode.starts_with("brx"))
      for (const std::string_view label : split(std::exchange(branch_targets_, ""), ','))
        flow_.addBranch(trim(label), index);
    if (opcode.starts_with("call")) {
      if (operands.starts_with("("))
        operands = operands.split(')').second.ltrim(", \t\r\n");
      body_.calls.emplace_back(leadingName(operands), index);
    }
  }

  PtxBody body_;
  PtxFlow flow_;
  std::string_view branch_targets_;
  std::map<Position, int> latest_;
};

} // namespace

const PtxFunction* PtxModule::find(std::string_view name) const {
  const auto found = index_by_name.find(name);
  return found == index_by_name.end() ? nullptr : &functions[found->second];
}

const PtxFunction* PtxModule::functionAt(std::int64_t line) const {
  const auto found = std::ranges::lower_bound(functions, line, {}, &PtxFunction::last_line);
  return found != functions.end() && found->first_line <= line ? &*found : nullptr;
}

PtxModule parsePtxModule(std::string_view text) {
  PtxModule module;
  Scanner scanner(text, 1);
  for (scanner.skipBlanks(); !scanner.done(); scanner.skipBlanks()) {
    if (readLineDirective(scanner, module))
      continue;
    const std::size_t start = scanner.offset();
    const int first_line = scanner.line();
    scanner.skipTo(';', '{');
    const std::string_view header = scanner.since(start);
    if (scanner.current() != '{') {
      scanner.advance();
      continue;
    }
    auto function = readHeader(header);
    if (!scanner.skipBlock() || !function)
      continue;
    function->text = scanner.since(start);
    function->body_offset = header.size();
    function->first_line = first_line;
    function->last_line = scanner.line();
    module.index_by_name[function->name] = module.functions.size();
    module.functions.push_back(*function);
  }
  return module;
}

PtxBody parsePtxBody(const PtxFunction& function, PtxDetail detail) { return BodyReader().read(function, detail); }

std::vector<SourceLine> originOf(const PtxModule& module, const PtxBody& body, int location) {
  std::vector<SourceLine> chain;
  while (location >= 0) {
    const PtxLocation& link = body.locations[static_cast<std::size_t>(location)];
    // Line 0 marks code that the optimizer merged from several lines.
    if (const auto file = module.files.find(link.file); file != module.files.end() && link.line > 0)
      chain.push_back({file->second, link.line});
    if (!link.callers.empty())
      addCommentedCallers(module, link.callers, chain);
    location = link.inlined_at;
  }
  return chain;
}

} // namespace culens
