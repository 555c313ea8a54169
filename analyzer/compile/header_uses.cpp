#include "analyzer/compile/header_uses.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace culens {
namespace {

bool startsLiteralName(llvm::StringRef text) { return text.starts_with("\"") || text.starts_with("<"); }

void readDirective(llvm::StringRef line, HeaderUses& uses) {
  if (line.consume_front("include") || line.consume_front("import")) {
    line.consume_front("_next");
    uses.computes_name = uses.computes_name || !startsLiteralName(line.ltrim());
  }
  uses.embeds = uses.embeds || line.starts_with("embed") || line.contains("__has_embed(");
}

void readTests(llvm::StringRef line, HeaderUses& uses) {
  while (!(line = line.split("__has_include").second).empty()) {
    line.consume_front("_next");
    if (llvm::StringRef operand = line.ltrim(); operand.consume_front("(") && !startsLiteralName(operand.ltrim()))
      uses.tests_computed = true;
  }
}

} // namespace

void addHeaderLikeNames(std::string_view text, std::set<HeaderName>& names) {
  for (auto at = text.find_first_of("\"<"); at != std::string_view::npos; at = text.find_first_of("\"<", at + 1)) {
    const bool quoted = text[at] == '"';
    const llvm::StringRef rest = text.substr(at + 1);
    const llvm::StringRef name = rest.take_while(
        [](char c) { return llvm::isAlnum(c) || !llvm::isASCII(c) || llvm::StringRef("_./+-").contains(c); });
    if (name.find_first_not_of("./") != llvm::StringRef::npos &&
        rest.drop_front(name.size()).starts_with(quoted ? "\"" : ">"))
      names.insert({name.str(), quoted});
  }
}

HeaderUses findHeaderUses(std::string_view source) {
  HeaderUses uses{namedHeaders(source)};
  bool continued = false;
  for (const std::string_view text : splitLines(withoutByteOrderMark(source))) {
    llvm::StringRef line = trim(text);
    if (!continued && !line.consume_front("#"))
      continue;
    if (!continued)
      readDirective(line.ltrim(), uses);
    readTests(line, uses);
    addHeaderLikeNames(line, uses.names);
    continued = line.ends_with("\\");
  }
  return uses;
}

} // namespace culens
