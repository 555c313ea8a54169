#include "analyzer/slicer/outline.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace culens {
namespace {

using Kind = DeclarationKind;

/// The members of classes that lie deeper are kept or dropped together.
constexpr int max_class_depth = 64;

llvm::ArrayRef<Symbol> keysOf(const Declaration& declaration) {
  if (declaration.is_member)
    return {};
  return declaration.owner != 0 ? llvm::ArrayRef(declaration.owner) : llvm::ArrayRef(declaration.names);
}

} // namespace

Outline::Outline(std::function<bool(const std::string&)> is_library) : tokens_(std::move(is_library)) {
  declarations_.push_back({{.kind = Kind::block}});
}

std::span<const DeclarationId> Outline::named(Symbol name) const {
  return name < by_name_.size() ? std::span(by_name_[name].data(), by_name_[name].size())
                                : std::span<const DeclarationId>();
}

void Outline::followDirectives(Spaces& spaces) const {
  for (std::size_t index = 0; index < spaces.size(); ++index)
    for (const DeclarationId id : directives_)
      if (const Declaration& directive = declarations_[id];
          directive.space == spaces[index] && !llvm::is_contained(spaces, directive.target))
        spaces.push_back(directive.target);
}

Spaces Outline::visibleFrom(Space space) const {
  Spaces spaces{space};
  while (space != global_space)
    spaces.push_back(space = declarations_[space].space);
  followDirectives(spaces);
  return spaces;
}

Spaces Outline::spacesNamed(Symbol name, const Spaces& within) const {
  Spaces spaces;
  for (const Space space : within)
    for (const DeclarationId id : named(name))
      if (const Declaration& found = declarations_[id];
          (found.kind == Kind::block || found.kind == Kind::namespace_alias) && found.space == space)
        spaces.push_back(found.target);
  followDirectives(spaces);
  return spaces;
}

Spaces Outline::followQualifier(TokenIndex& at, Space from) const {
  const bool from_global = tokens_[at] == "::"_s;
  at += from_global ? 1 : 0;
  Spaces spaces = visibleFrom(from_global ? global_space : from);
  for (; tokens_[at + 1] == "::"_s; at += 2) {
    Spaces inner = spacesNamed(tokens_[at], spaces);
    if (inner.empty())
      break;
    spaces = std::move(inner);
  }
  return spaces;
}

Space Outline::spaceAt(TokenIndex at, Space from) const {
  const Spaces within = followQualifier(at, from);
  const Spaces found = spacesNamed(tokens_[at], within);
  return found.empty() ? from : found.front();
}

DeclarationId Outline::add(Declaration declaration) {
  const auto id = static_cast<DeclarationId>(declarations_.size());
  declaration.next = id + 1;
  declaration.horizon = std::max(reader_.horizon(), declaration.tokens.end + 1);
  for (const Symbol name : keysOf(declaration))
    by_name_[name].push_back(id);
  if (declaration.is_structural)
    structural_.push_back(id);
  if (declaration.kind == Kind::using_directive)
    directives_.push_back(id);
  declarations_.push_back(std::move(declaration));
  return id;
}

void Outline::truncate(DeclarationId size) {
  for (; declarations_.size() > size; declarations_.pop_back())
    for (const Symbol name : keysOf(declarations_.back()))
      by_name_[name].pop_back();
  for (std::vector<DeclarationId>* list : {&structural_, &directives_})
    list->erase(std::ranges::lower_bound(*list, size), list->end());
}

/// Reads `namespace a::b {`, which becomes the block, or `namespace a = b;`.
TokenIndex Outline::readNamespace(TokenIndex at, DeclarationId& block) {
  Declaration opening{{.kind = Kind::block, .tokens = {at}}, block};
  opening.space = opening.target = declarations_[block].target;
  bool is_inline = false;
  for (; at < tokens_.size() && tokens_[at] != "{"_s; at = reader_.afterAttributes(at + 1)) {
    is_inline |= tokens_[at] == "inline"_s;
    if (!tokens_.isName(tokens_[at]))
      continue;
    Declaration name{{.kind = Kind::block, .names = {tokens_[at]}}, block};
    name.space = opening.target;
    if (tokens_[at + 1] == "="_s) {
      name.kind = Kind::namespace_alias;
      name.tokens = {opening.tokens.begin, reader_.endOfItem(at, tokens_.size() - 1) + 1};
      name.target = spaceAt(at + 2, name.space);
      name.is_structural = true;
      return declarations_[add(std::move(name))].tokens.end;
    }
    const std::span<const DeclarationId> earlier = named(tokens_[at]);
    const auto first = std::ranges::find_if(earlier, [&](DeclarationId id) {
      return declarations_[id].kind == Kind::block && declarations_[id].space == name.space;
    });
    if (first != earlier.end()) {
      opening.target = declarations_[*first].target;
    } else {
      opening.target = name.target = is_inline ? name.space : static_cast<Space>(declarations_.size());
      opening.is_structural = true;
      add(std::move(name));
    }
    is_inline = false;
  }
  opening.tokens.end = std::min(at + 1, tokens_.size());
  block = add(std::move(opening));
  return at + 1;
}

/// The other pragmas belong to the declaration after them.
bool Outline::standsAlone(Symbol pragma) const {
  const std::string_view text = tokens_.spelling(pragma);
  return tokens_.isPragma(pragma) && !contains(text, "nv_exec_check_disable") &&
         !contains(text, "hd_warning_disable") && !contains(text, "nv_abi");
}

TokenIndex Outline::readDeclaration(TokenIndex at, TokenIndex limit, DeclarationId parent, int depth) {
  Declaration declaration{reader_.read(at, limit), parent};
  declaration.is_member = depth > 0;
  declaration.space = depth > 0 ? declarations_[parent].space : declarations_[parent].target;
  const TokenIndex end = declaration.tokens.end;
  if (declaration.kind == Kind::nameless && depth == 0 && !declaration.is_explicit_instantiation)
    return end;

  if (depth == 0 && !declaration.qualifier.empty()) {
    TokenIndex rest = declaration.qualifier.begin;
    const Spaces spaces = followQualifier(rest, declaration.space);
    if (rest > declaration.qualifier.begin)
      declaration.space = spaces.front();
    if (rest < declaration.qualifier.end)
      declaration.owner = tokens_[rest];
  }
  const TokenRange members = declaration.kind != Kind::function ? declaration.body : TokenRange();
  const DeclarationId id = add(std::move(declaration));
  for (at = members.begin; depth < max_class_depth && at < std::min(members.end, end);)
    if (standsAlone(tokens_[at]) || tokens_[at] == ";"_s)
      ++at;
    else if (tokens_[at] == "public"_s || tokens_[at] == "protected"_s || tokens_[at] == "private"_s)
      at += 2;
    else
      at = readDeclaration(at, std::min(members.end, end), id, depth + 1);
  declarations_[id].next = static_cast<DeclarationId>(declarations_.size());
  declarations_[id].horizon = reader_.horizon();
  return end;
}

void Outline::update(std::string text) {
  const TokenIndex shared = tokens_.sharedWith(text);
  auto last = static_cast<DeclarationId>(declarations_.size() - 1);
  while (last > 0 && (declarations_[last].is_member || declarations_[last].kind == Kind::block ||
                      declarations_[last].horizon > shared))
    --last;
  TokenIndex at = declarations_[last].tokens.end;
  DeclarationId block = declarations_[last].parent;
  reader_.rewind(at, declarations_[last].horizon);
  truncate(std::max<DeclarationId>(declarations_[last].next, 1));
  tokens_.replace(std::move(text), at);
  by_name_.resize(tokens_.symbolCount());

  while (at < tokens_.size()) {
    const Symbol first = tokens_[at];
    const Space space = declarations_[block].target;
    if (first == "}"_s) {
      block = declarations_[block].parent;
      ++at;
    } else if (standsAlone(first)) {
      // Those of the host compiler change no device code. Some of nvcc's turn errors off.
      if (const std::string_view pragma = tokens_.spelling(first);
          contains(pragma, " pack") || contains(pragma, "diag_") || contains(pragma, " nv_"))
        add({{.kind = Kind::pragma, .tokens = {at, at + 1}}, block, 0, space, 0, 0, false, true});
      ++at;
    } else if (first == "namespace"_s || (first == "inline"_s && tokens_[at + 1] == "namespace"_s)) {
      at = readNamespace(at, block);
    } else if (first == "extern"_s && tokens_[at + 2] == "{"_s) {
      block = add({{.kind = Kind::block, .tokens = {at, at + 3}}, block, 0, space, space});
      at += 3;
    } else if (first == "using"_s && tokens_[at + 1] == "namespace"_s) {
      const TokenRange range{at, reader_.endOfItem(at, tokens_.size() - 1) + 1};
      add({{.kind = Kind::using_directive, .tokens = range},
           block,
           0,
           space,
           spaceAt(at + 2, space),
           0,
           false,
           true});
      at = range.end;
    } else {
      at = readDeclaration(at, tokens_.size(), block, 0);
    }
  }
}

} // namespace culens
