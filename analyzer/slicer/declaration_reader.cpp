#include "analyzer/slicer/declaration_reader.h"

namespace culens {
namespace {

using Kind = DeclarationKind;

constexpr TokenIndex never = UINT32_MAX;

bool opensGroup(Symbol symbol) { return symbol == "("_s || symbol == "["_s || symbol == "{"_s; }
bool closesGroup(Symbol symbol) { return symbol == ")"_s || symbol == "]"_s || symbol == "}"_s; }

bool isAnyOf(Symbol symbol, std::initializer_list<Symbol> symbols) {
  return std::ranges::find(symbols, symbol) != symbols.end();
}

bool isAttributeKeyword(Symbol symbol) {
  return isAnyOf(
      symbol, {"__attribute__"_s, "__attribute"_s, "__declspec"_s, "alignas"_s, "asm"_s, "__asm"_s, "__asm__"_s});
}

bool isTypeOperator(Symbol symbol) {
  return isAnyOf(symbol, {"decltype"_s, "__decltype"_s, "typeof"_s, "__typeof"_s, "__typeof__"_s});
}

bool isTypeKeyword(Symbol symbol) {
  return isAnyOf(symbol, {"auto"_s, "bool"_s, "char"_s, "double"_s, "float"_s, "int"_s, "long"_s, "short"_s,
                          "signed"_s, "unsigned"_s, "void"_s});
}

} // namespace

TokenIndex DeclarationReader::afterGroup(TokenIndex open) const {
  int depth = 0;
  for (TokenIndex at = open; at < tokens_.size(); ++at) {
    depth += static_cast<int>(opensGroup(peek(at))) - static_cast<int>(closesGroup(peek(at)));
    if (depth <= 0)
      return at + 1;
  }
  return tokens_.size();
}

TokenIndex DeclarationReader::afterAttributes(TokenIndex at) const {
  while (isAttributeKeyword(peek(at)) || (peek(at) == "["_s && peek(at + 1) == "["_s))
    at = std::max(afterGroup(peek(at) == "["_s ? at : at + 1), at + 1);
  return at;
}

void DeclarationReader::noteTemplate(Symbol name) {
  template_at_.resize(tokens_.symbolCount(), never);
  template_at_[name] = std::min(template_at_[name], head_.tokens.begin);
}

void DeclarationReader::rewind(TokenIndex end, TokenIndex horizon) {
  std::ranges::replace_if(template_at_, [&](TokenIndex at) { return at >= end; }, never);
  horizon_ = horizon;
}

Symbol DeclarationReader::peek(TokenIndex at) const {
  // An index before the start wraps around.
  if (at <= tokens_.size())
    horizon_ = std::max(horizon_, at + 1);
  return tokens_[at];
}

bool DeclarationReader::opensArguments(TokenIndex less) const {
  const Symbol before = peek(less - 1);
  if (!tokens_.isName(before))
    return isAnyOf(before,
                   {"template"_s, "static_cast"_s, "const_cast"_s, "reinterpret_cast"_s, "dynamic_cast"_s});
  // The last two are built into compilers.
  return (before < template_at_.size() && template_at_[before] != never) || peek(less - 2) == "template"_s ||
         tokens_.spelling(before) == "__make_integer_seq" || tokens_.spelling(before) == "__type_pack_element";
}

/// Zero if they do not close.
TokenIndex DeclarationReader::closeAngles(TokenIndex open, bool trust_blanks) const {
  int depth = 1;
  for (TokenIndex at = open + 1; at < tokens_.size();) {
    const Symbol symbol = peek(at);
    if (symbol == ";"_s || closesGroup(symbol) || peek(at + 1) == ""_s)
      return 0;
    if (symbol == "<"_s &&
        (trust_blanks ? !tokens_.hasBlankBefore(at) || !tokens_.hasBlankBefore(at + 1) : opensArguments(at)))
      ++depth;
    depth -= symbol == ">"_s ? 1 : 0;
    depth -= symbol == ">>"_s ? 2 : 0;
    at = opensGroup(symbol) ? afterGroup(at) : at + 1;
    if (depth <= 0)
      return at;
    // Braces that a word follows were a function's body, not `T{}`.
    if (symbol == "{"_s && (tokens_.isName(peek(at)) || (peek(at) > "~"_s && peek(at) <= "volatile"_s)))
      return 0;
  }
  return 0;
}

TokenIndex DeclarationReader::afterAngles(TokenIndex open) const {
  // A name may be a template in one scope and a number in another. People write a comparison with blanks.
  for (const bool trust_blanks : {false, true})
    if (const TokenIndex end = closeAngles(open, trust_blanks))
      return end;
  return open + 1;
}

TokenIndex DeclarationReader::endOfItem(TokenIndex at, TokenIndex limit) const {
  while (at < limit && peek(at) != ","_s && peek(at) != ";"_s)
    if (peek(at) == "<"_s && opensArguments(at))
      at = afterAngles(at);
    else
      at = opensGroup(peek(at)) ? afterGroup(at) : at + 1;
  return std::min(at, limit);
}

TokenIndex DeclarationReader::afterSemicolon(TokenIndex at) const {
  while (at < limit_ && peek(at) != ";"_s)
    at = opensGroup(peek(at)) ? afterGroup(at) : at + 1;
  return at + 1;
}

TokenIndex DeclarationReader::afterOperatorName(TokenIndex keyword) const {
  TokenIndex at = keyword + (peek(keyword + 1) == "("_s ? 3 : 2);
  while (at < tokens_.size() && peek(at) != ";"_s && peek(at) != ","_s &&
         (peek(at) != "("_s || isTypeOperator(peek(at - 1))))
    if (peek(at) == "<"_s)
      at = afterAngles(at);
    else
      at = peek(at) == "("_s ? afterGroup(at) : at + 1;
  return at;
}

QualifiedName DeclarationReader::nameAt(TokenIndex at) const {
  QualifiedName name{at, at, at};
  for (at += peek(at) == "::"_s ? 1 : 0;; ++at) {
    at += name.end > name.begin && peek(at) == "template"_s ? 1 : 0;
    at += peek(at) == "~"_s ? 1 : 0;
    if (peek(at) == "operator"_s)
      return {name.begin, at, afterOperatorName(at)};
    if (!tokens_.isName(peek(at)))
      return name;
    name = {name.begin, at, at + 1};
    if (peek(++at) == "<"_s) {
      name.end = afterAngles(at);
      // A `>>` that closes these arguments closes the last of them too.
      name.arguments = {at + 1, peek(name.end - 1) == ">>"_s ? name.end : name.end - 1};
      at = name.end;
    }
    if (peek(at) != "::"_s)
      return name;
  }
}

/// `at` follows the keyword `requires`.
TokenIndex DeclarationReader::afterConstraint(TokenIndex at) const {
  for (;; ++at) {
    if (peek(at) == "requires"_s)
      at = afterGroup(peek(at + 1) == "("_s ? afterGroup(at + 1) : at + 1);
    else
      at = peek(at) == "("_s ? afterGroup(at) : nameAt(at).end;
    if (peek(at) != "&&"_s && peek(at) != "||"_s)
      return at;
  }
}

TokenIndex DeclarationReader::readTemplateHeads(TokenIndex at) {
  while (peek(at) == "template"_s && peek(at + 1) == "<"_s) {
    head_.is_template = true;
    // Template template parameters come first, since a default argument may use them.
    for (TokenIndex index = at + 2, end = afterAngles(at + 1); index + 2 < end; ++index)
      if (peek(index) == ">"_s && isAnyOf(peek(index + 1), {"class"_s, "typename"_s}))
        noteTemplate(peek(index + (peek(index + 2) == "..."_s ? 3 : 2)));
    at = afterAngles(at + 1);
    if (peek(at) == "requires"_s)
      at = afterConstraint(at + 1);
  }
  return at;
}

void DeclarationReader::declare(const QualifiedName& name) {
  if (name.empty())
    return;
  Symbol symbol = peek(name.last);
  if (symbol == "operator"_s && isAnyOf(peek(name.last + 1), {"new"_s, "delete"_s}))
    symbol = peek(name.last + 1);
  head_.is_operator = symbol == "operator"_s;
  head_.is_literal_operator = head_.is_operator && tokens_.spelling(peek(name.last + 1)).starts_with('"');
  if (head_.names.empty()) {
    head_.qualifier = {name.begin, name.last - (peek(name.last - 1) == "~"_s ? 1 : 0)};
    head_.is_specialization = name.end > name.last + 1 && peek(name.last) != "operator"_s;
    if (head_.is_template && head_.kind != Kind::function)
      head_.pattern = name.arguments;
  }
  head_.names.push_back(symbol);
  if (head_.is_template && !head_.is_operator)
    noteTemplate(symbol);
}

/// `at` follows `using` or `concept`.
TokenIndex DeclarationReader::readUsing(TokenIndex at) {
  head_.kind = Kind::alias;
  const TokenIndex end = afterSemicolon(at);
  for (; at < end; ++at) {
    const QualifiedName name = nameAt(at + (peek(at) == "typename"_s ? 1 : 0));
    declare(name);
    at = name.end;
    if (peek(at) != ","_s)
      break;
  }
  head_.qualifier = {};
  return end;
}

TokenIndex DeclarationReader::readRecord(TokenIndex key) {
  const bool is_enum = peek(key) == "enum"_s;
  const bool is_scoped = is_enum && isAnyOf(peek(key + 1), {"class"_s, "struct"_s});
  const QualifiedName name = nameAt(afterAttributes(key + (is_scoped ? 2 : 1)));
  TokenIndex at = name.end + (tokens_.spelling(peek(name.end)) == "final" ? 1 : 0);
  if (!isAnyOf(peek(at), {"{"_s, ":"_s, ";"_s})) {
    // `typedef struct Opaque* Handle;` may be the only declaration of Opaque.
    if (head_.kind == Kind::alias && name.begin == name.last)
      declare(name);
    return name.end;
  }

  if (head_.kind != Kind::alias)
    head_.kind = Kind::record;
  declare(name);
  while (at < limit_ && peek(at) != "{"_s && peek(at) != ";"_s)
    if (peek(at) == "<"_s)
      at = afterAngles(at);
    else
      at = opensGroup(peek(at)) ? afterGroup(at) : at + 1;
  if (peek(at) != "{"_s)
    return at;
  const TokenIndex end = afterGroup(at);
  if (!is_enum) {
    head_.body = {at + 1, end - 1};
    head_.has_storage = name.empty() && head_.kind == Kind::record;
  } else if (!is_scoped) {
    for (++at; at + 1 < end; at = endOfItem(at, end) + 1)
      if (tokens_.isName(peek(at)))
        head_.names.push_back(peek(at));
  }
  return end;
}

TokenIndex DeclarationReader::readAttribute(TokenIndex at) {
  const TokenIndex end = afterAttributes(at);
  for (; at < end; ++at)
    if (const std::string_view word = tokens_.spelling(peek(at)); word == "device" || word == "global") {
      head_.on_device = true;
      head_.is_kernel |= word == "global";
    }
  return end;
}

/// From `{`, `:` or `try`.
TokenIndex DeclarationReader::readFunctionBody(TokenIndex at) {
  head_.body.begin = at;
  // In a list of initializers, a brace after a name is not yet the body.
  const auto is_body = [&](TokenIndex brace) {
    return brace == head_.body.begin || isAnyOf(peek(brace - 1), {")"_s, "}"_s, "..."_s, "try"_s}) ||
           tokens_.isPragma(peek(brace - 1));
  };
  while (at < limit_ && (peek(at) != "{"_s || !is_body(at)))
    at = opensGroup(peek(at)) ? afterGroup(at) : at + 1;
  at = afterGroup(at);
  while (peek(at) == "catch"_s)
    at = afterGroup(afterGroup(at + 1));
  return head_.body.end = std::min(at, limit_);
}

/// Returns the `,` or `;` after a mere declaration, or the token after a body.
TokenIndex DeclarationReader::readFunction(const QualifiedName& name, TokenIndex parameters) {
  TokenIndex at = afterGroup(parameters);
  if (head_.kind == Kind::nameless) {
    head_.kind = Kind::function;
    head_.pattern = {parameters + 1, at - 1};
  }
  declare(name);
  while (at < limit_) {
    const Symbol symbol = peek(at);
    if (symbol == ";"_s || symbol == ","_s)
      return at;
    if (isAnyOf(symbol, {"{"_s, ":"_s, "try"_s}))
      return head_.kind == Kind::function ? readFunctionBody(at) : endOfItem(at, limit_);
    head_.is_virtual |= tokens_.spelling(symbol) == "override" || tokens_.spelling(symbol) == "final";
    if (symbol == "requires"_s)
      at = afterConstraint(at + 1);
    else if (isAttributeKeyword(symbol))
      at = readAttribute(at);
    else if (symbol == "<"_s)
      at = afterAngles(at);
    else
      at = opensGroup(symbol) ? afterGroup(at) : at + 1;
  }
  return at;
}

TokenIndex DeclarationReader::readDeclarators(TokenIndex at) {
  QualifiedName name; // The last seen, which is the declarator's unless another follows.
  bool has_type = false;
  bool is_static = false;
  const auto declare_object = [&] {
    if (name.empty())
      return;
    if (head_.kind == Kind::nameless)
      head_.kind = Kind::variable;
    head_.has_storage = head_.kind != Kind::alias && !is_static && !head_.is_friend;
    declare(std::exchange(name, {}));
  };

  while (at < limit_) {
    const Symbol symbol = peek(at);
    if (afterAttributes(at) > at) {
      at = readAttribute(at);
    } else if (const QualifiedName next = nameAt(at); !next.empty()) {
      has_type |= !name.empty();
      name = next;
      at = next.end;
    } else if (isAnyOf(symbol, {"class"_s, "struct"_s, "union"_s, "enum"_s})) {
      at = readRecord(at);
      has_type = true;
    } else if (isTypeOperator(symbol) || (symbol == "explicit"_s && peek(at + 1) == "("_s)) {
      head_.body_is_interface |= peek(at + 2) == "auto"_s;
      has_type |= symbol != "explicit"_s;
      at = afterGroup(at + 1);
    } else if (symbol == "("_s) {
      const QualifiedName inner = nameAt(at + 1);
      const bool is_pointer =
          isAnyOf(peek(at + 1), {"*"_s, "&"_s}) || (peek(inner.end) == "::"_s && peek(inner.end + 1) == "*"_s);
      const TokenIndex end = afterGroup(at);
      if (is_pointer) { // `(*name)(int)`
        name = {};
        for (TokenIndex inside = is_pointer && inner.empty() ? at : inner.end; inside < end && name.empty();)
          name = nameAt(inside = afterAttributes(inside + 1));
        declare_object();
        // A function that returns a pointer to an array or to a function has a body all the same.
        for (at = end; peek(at) == "("_s || peek(at) == "["_s;)
          at = afterGroup(at);
        at += peek(at) == "const"_s ? 1 : 0;
        at += peek(at) == "noexcept"_s ? 1 : 0;
        if (peek(at) == "{"_s && peek(afterGroup(at)) != ";"_s)
          return afterGroup(at);
      } else if (!inner.empty() && inner.end + 1 == end && peek(end) == "("_s) { // `(max)(int)`
        has_type = true;
        name = inner;
        at = end;
      } else if (name.empty() ||
                 (!has_type && tokens_.isName(peek(end)) && tokens_.spelling(peek(name.last)).starts_with("__") &&
                  peek(end + 1) == ";"_s)) { // `__underlying_type(E) name;`
        at = end;
      } else {
        head_.is_typeless = !has_type && peek(name.last) != "operator"_s;
        at = readFunction(std::exchange(name, {}), at);
        if (head_.kind == Kind::function && !head_.body.empty())
          return at;
      }
    } else if (isAnyOf(symbol, {";"_s, ","_s, "="_s, "{"_s, "["_s, ":"_s})) {
      declare_object();
      head_.has_storage |= symbol == ":"_s;
      if (symbol == ";"_s)
        return at + 1;
      if (symbol == "="_s && head_.is_template)
        return afterSemicolon(at);
      at = symbol == ","_s ? at + 1 : endOfItem(at, limit_);
    } else {
      has_type |= isTypeKeyword(symbol);
      is_static |= symbol == "static"_s;
      head_.is_friend |= symbol == "friend"_s;
      head_.is_virtual |= symbol == "virtual"_s;
      head_.body_is_interface |= isAnyOf(symbol, {"constexpr"_s, "consteval"_s, "auto"_s});
      if (symbol == "typedef"_s)
        head_.kind = Kind::alias;
      ++at;
    }
  }
  return at;
}

DeclarationHead DeclarationReader::read(TokenIndex begin, TokenIndex limit) {
  head_ = {.tokens = {begin}};
  limit_ = limit;
  TokenIndex at = begin;
  const auto skip_prefixes = [&] {
    while (tokens_.isPragma(peek(at)) || peek(at) == "__extension__"_s)
      ++at;
  };
  skip_prefixes();
  if (peek(at) == "extern"_s && tokens_.spelling(peek(at + 1)).starts_with('"'))
    at += 2;
  at = readTemplateHeads(at);
  skip_prefixes();

  const Symbol first = peek(at);
  head_.is_explicit_instantiation = first == "template"_s || (first == "extern"_s && peek(at + 1) == "template"_s);
  if (head_.is_explicit_instantiation || first == "static_assert"_s)
    at = afterSemicolon(at);
  else if (first == "using"_s || first == "concept"_s)
    at = readUsing(at + 1);
  else
    at = readDeclarators(at);
  head_.tokens.end = std::clamp(at, begin + 1, limit);
  horizon_ = std::max(horizon_, at + 1);
  return std::move(head_);
}

} // namespace culens
