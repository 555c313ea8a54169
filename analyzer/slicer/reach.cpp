#include "analyzer/slicer/reach.h"

#include <llvm/ADT/STLExtras.h>

namespace culens {
namespace {

using Kind = DeclarationKind;

/// Whether a class needs the member though nothing names it.
bool isImplicitlyUsed(const Declaration& member) {
  if (member.kind == Kind::function)
    return member.is_operator || member.is_typeless || member.is_virtual;
  return member.has_storage || member.is_operator || (member.names.empty() && member.kind != Kind::nameless);
}

} // namespace

Reach::Reach(const Outline& outline, std::span<const Token> code, const Launchers* launchers)
    : outline_(outline), tokens_(outline.tokens()), launchers_(launchers), needs_(outline.declarations().size()),
      mentioned_(tokens_.symbolCount()), called_(tokens_.symbolCount()) {
  for (const DeclarationId id : outline.structural()) {
    needs_[id] = Need::whole;
    outermost_.push_back(id);
  }
  associated_.insert(global_space);
  lookUpByArguments("operator"_s);
  // What the front end itself looks for.
  scan(tokens_.read("dim3 uint3 size_t std::initializer_list .begin .end"), global_space);
  scan(code, global_space);
  for (const DeclarationId id :
       launchers != nullptr ? std::span(launchers->roots) : std::span<const DeclarationId>())
    consider(id);
  do {
    while (!unscanned_.empty()) {
      const DeclarationId id = unscanned_.back();
      unscanned_.pop_back();
      scanDeclaration(id);
    }
  } while (promoteWaiting());

  llvm::DenseSet<std::pair<DeclarationId, Symbol>> named;
  std::ranges::sort(waiting_, {}, &Candidate::id);
  for (const Candidate& candidate : waiting_) {
    const Declaration& unfit = outline_[candidate.id];
    const bool needs_name = unfit.kind == Kind::function && unfit.is_template && !unfit.is_operator &&
                            !unfit.is_typeless && !unfit.is_friend && unfit.qualifier.empty() &&
                            tokens_.isName(unfit.names.front()) &&
                            named.insert({unfit.parent, unfit.names.front()}).second;
    needs_[candidate.id] = needs_name ? Need::name : Need::none;
    if (needs_name && !unfit.is_member)
      outermost_.push_back(candidate.id);
  }
  std::ranges::sort(outermost_);
}

const Spaces& Reach::visibleFrom(Space space) {
  const auto [entry, is_new] = visible_.try_emplace(space);
  if (is_new)
    entry->second = outline_.visibleFrom(space);
  return entry->second;
}

/// Syntax that stands for names which it does not spell.
void Reach::addImplicitUses(std::span<const Token> code, std::size_t at) {
  const auto after = [&](std::size_t distance) {
    return at + distance < code.size() ? code[at + distance].symbol : 0;
  };
  const char* names = nullptr;
  switch (code[at].symbol) {
  case "<<"_s:
    if (after(1) == "<"_s)
      names = "__cudaPushCallConfiguration cudaGetParameterBufferV2 cudaLaunchDeviceV2 "
              "__cudaCDP2GetParameterBufferV2 __cudaCDP2LaunchDeviceV2";
    break;
  case "auto"_s:
    if (after(after(1) == "&"_s || after(1) == "&&"_s ? 2 : 1) == "["_s)
      names = "std::tuple_size std::tuple_element .value .type get()";
    break;
  case "<=>"_s:
    names = "std::strong_ordering std::weak_ordering std::partial_ordering .equal .equivalent .less "
            ".greater .unordered";
    break;
  case "new"_s:
  case "delete"_s:
    if (at == 0 || code[at - 1].symbol != "="_s || code[at].symbol == "new"_s) {
      mention(code[at].symbol);
      lookUp(code[at].symbol, {global_space});
    }
    break;
  default: break;
  }
  if (names != nullptr)
    scan(tokens_.read(names), global_space);
}

void Reach::scan(std::span<const Token> code, Space space) {
  Spaces visible = visibleFrom(space);
  Spaces qualifier; // What the name before the last `::` stands for.
  llvm::SmallDenseMap<Symbol, Space> local_aliases;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const Symbol name = code[at].symbol;
    // An index before the start wraps around, and is as absent as one past the end.
    const auto symbol_at = [&](std::size_t index) { return index < code.size() ? code[index].symbol : 0; };
    if (name == "namespace"_s) {
      const auto index = static_cast<TokenIndex>(&code[at] - tokens_.all().data());
      if (symbol_at(at + 2) == "="_s)
        local_aliases[symbol_at(at + 1)] = outline_.spaceAt(index + 3, space);
      else
        visible.push_back(outline_.spaceAt(index + 1, space));
      outline_.followDirectives(visible);
    }
    if (name == "operator"_s && symbol_at(at - 1) == "::"_s && tokens_.isName(symbol_at(at - 2)))
      lookUp(name, qualifier);
    if (!tokens_.isName(name)) {
      addImplicitUses(code, at);
      continue;
    }

    mention(name);
    const std::size_t before = symbol_at(at - 1) == "template"_s ? at - 2 : at - 1;
    Spaces within;
    if (symbol_at(before) == "::"_s) {
      // After `>` or `)` it may be a member or a global name.
      within = tokens_.isName(symbol_at(before - 1)) ? qualifier : visibleFrom(global_space);
    } else if (symbol_at(before) != "."_s && symbol_at(before) != "->"_s) {
      within = visible;
      if (symbol_at(at + 1) == "("_s || symbol_at(at + 1) == "<"_s)
        lookUpByArguments(name);
    } else if (symbol_at(before) == "->"_s &&
               (symbol_at(at + 1) == "::"_s || !tokens_.isName(symbol_at(before - 1)))) {
      within = visible; // A trailing return type, or the base in `this->Base::f()`.
    }
    lookUp(name, within);
    if (symbol_at(at + 1) == "::"_s) {
      qualifier = outline_.spacesNamed(name, within);
      if (const auto alias = local_aliases.find(name); alias != local_aliases.end()) {
        qualifier.push_back(alias->second);
        outline_.followDirectives(qualifier);
      }
    }
  }
}

void Reach::scanDeclaration(DeclarationId id) {
  const Declaration& declaration = outline_[id];
  TokenIndex from = declaration.tokens.begin;
  const auto scan_to = [&](TokenIndex end) {
    if (end > from)
      scan(std::span(tokens_.all()).subspan(from, end - from), declaration.space);
  };
  for (DeclarationId member = id + 1; member < declaration.next; member = outline_[member].next) {
    scan_to(outline_[member].tokens.begin);
    from = outline_[member].tokens.end;
    const auto& names = outline_[member].names;
    if (isImplicitlyUsed(outline_[member]) || llvm::any_of(names, [&](Symbol name) { return mentioned_[name]; }))
      consider(member);
    else
      for (const Symbol name : names)
        unmentioned_members_[name].push_back(member);
  }
  scan_to(needs_[id] == Need::head ? declaration.body.begin : declaration.tokens.end);
}

void Reach::mention(Symbol name) {
  if (mentioned_[name])
    return;
  mentioned_[name] = true;
  if (const auto members = unmentioned_members_.find(name); members != unmentioned_members_.end())
    for (const DeclarationId member : members->second)
      consider(member);
}

void Reach::lookUp(Symbol name, const Spaces& spaces) {
  for (const DeclarationId id : outline_.named(name))
    if (needs_[id] == Need::none && outline_[id].kind != Kind::block &&
        llvm::is_contained(spaces, outline_[id].space))
      consider(id);
}

/// A call also finds functions in the namespace of any class that there is.
void Reach::lookUpByArguments(Symbol name) {
  if (called_[name])
    return;
  called_[name] = true;
  for (const DeclarationId id : outline_.named(name)) {
    const Declaration& found = outline_[id];
    const bool is_callable = found.kind == Kind::function ? !found.is_typeless : found.is_operator;
    const bool is_for_host = found.kind == Kind::function && !found.on_device && !found.body_is_interface &&
                             (found.is_operator || !found.body.empty());
    if (!is_callable || found.owner != 0 ||
        ((is_for_host || found.is_literal_operator) && tokens_.inLibrary(found.tokens.begin)))
      continue;
    // The user's operators may be for classes of another namespace.
    if (associated_.contains(found.space) || (found.is_operator && !tokens_.inLibrary(found.tokens.begin)))
      consider(id);
    else
      by_arguments_[found.space].push_back(id);
  }
}

/// Whether a template parameter or a member has the name, in the declaration or in a class around it.
bool Reach::isHidden(Symbol name, const Declaration& user) const {
  for (const Declaration* scope = &user;; scope = &outline_[scope->parent]) {
    const TokenIndex end = scope == &user ? user.pattern.begin : scope->body.begin;
    for (TokenIndex at = scope->tokens.begin; scope->is_template && at + 1 < end; ++at)
      if ((tokens_[at] == "class"_s || tokens_[at] == "typename"_s) && tokens_[at + 1] == name &&
          tokens_[at + 2] != "{"_s && tokens_[at + 2] != ":"_s)
        return true;
    if (!scope->is_member)
      return false;
    for (DeclarationId member = scope->parent + 1; member < outline_[scope->parent].next;
         member = outline_[member].next)
      if (outline_[member].kind != Kind::function && llvm::is_contained(outline_[member].names, name))
        return true;
    if (outline_[scope->parent].is_member && llvm::is_contained(outline_[scope->parent].names, name))
      return true;
  }
}

/// Whether the declaration is left out for as long as a class in its pattern is.
bool Reach::isSelective(DeclarationId id) const {
  const Declaration& declaration = outline_[id];
  if (declaration.pattern.empty() || !tokens_.inLibrary(declaration.tokens.begin))
    return false;
  if (declaration.kind != Kind::function)
    return !declaration.is_member;
  if (!declaration.is_member)
    return declaration.owner == 0 || declaration.is_typeless;
  if (!declaration.is_typeless)
    return declaration.is_friend;
  // A class that lost all its constructors would be of another kind.
  for (DeclarationId member = declaration.parent + 1; member < id; member = outline_[member].next)
    if (outline_[member].is_typeless && needs_[member] >= Need::head &&
        tokens_[outline_[member].pattern.begin - 3] != "~"_s)
      return true;
  return false;
}

/// The classes that the type may be, if it is written as one, as in `const ns::pair<A, B>& name`.
llvm::SmallVector<DeclarationId, 4> Reach::classesAt(TokenRange type, const Declaration& user) const {
  TokenIndex at = type.begin;
  while (tokens_[at] == "const"_s || tokens_[at] == "volatile"_s)
    ++at;
  const QualifiedName name = outline_.reader().nameAt(at);
  const Spaces spaces = outline_.followQualifier(at, user.space);
  if (name.empty() || at != name.last || tokens_[name.end] == "::"_s)
    return {};
  // A template's parameter that is not deduced takes other types too.
  if (user.kind == Kind::function && user.is_template && !user.is_operator && name.arguments.empty())
    return {};
  // A parameter with a default needs no argument, and a pack may be empty.
  for (TokenIndex index = name.end; index < type.end; ++index)
    if (tokens_[index] == "="_s || tokens_[index] == "..."_s)
      return {};
  if (isHidden(tokens_[at], user))
    return {};

  llvm::SmallVector<DeclarationId, 4> classes;
  for (const DeclarationId id : outline_.named(tokens_[at])) {
    const Declaration& found = outline_[id];
    if (!llvm::is_contained(spaces, found.space) || found.owner != 0 || found.is_typeless ||
        found.is_specialization)
      continue;
    if (found.kind != Kind::record || found.names.front() != tokens_[at])
      return {};
    classes.push_back(id);
  }
  return classes;
}

Reach::Candidate Reach::candidateFor(DeclarationId id) const {
  const Declaration& declaration = outline_[id];
  Candidate candidate{id};
  if (!isSelective(id))
    return candidate;

  for (TokenIndex at = declaration.pattern.begin; at < declaration.pattern.end;) {
    const TokenIndex end = outline_.reader().endOfItem(at, declaration.pattern.end);
    if (auto classes = classesAt({at, end}, declaration); !classes.empty())
      candidate.classes.push_back(std::move(classes));
    at = end + 1;
  }
  // A function that is no template converts its arguments, so that one of its classes is enough.
  if (declaration.kind == Kind::function && !declaration.is_template)
    for (; candidate.classes.size() > 1; candidate.classes.pop_back())
      candidate.classes.front().append(candidate.classes.back());
  return candidate;
}

bool Reach::isReady(const Candidate& candidate) const {
  const Declaration& declaration = outline_[candidate.id];
  if (declaration.owner != 0 && (launchers_ == nullptr || !llvm::is_contained(launchers_->roots, candidate.id))) {
    if (!declaration.is_operator && !mentioned_[declaration.names.front()])
      return false;
    for (TokenIndex at = declaration.qualifier.begin; at < declaration.qualifier.end; ++at)
      if (tokens_[at + 1] == "::"_s && tokens_.isName(tokens_[at]) && tokens_[at - 1] == "::"_s &&
          outline_.named(tokens_[at]).empty() && !mentioned_[tokens_[at]])
        return false;
  }
  return llvm::all_of(candidate.classes, [&](const auto& classes) {
    return llvm::any_of(classes, [&](DeclarationId id) { return needs_[id] == Need::whole; });
  });
}

void Reach::consider(DeclarationId id) {
  if (needs_[id] != Need::none)
    return;
  needs_[id] = Need::undecided;
  if (Candidate candidate = candidateFor(id); isReady(candidate))
    keep(id);
  else
    waiting_.push_back(std::move(candidate));
}

/// A function such as `f(Half)` may be called with a number, unless an overload takes that as it is.
bool Reach::isLastResort(const Declaration& function) const {
  return function.kind == Kind::function && !function.is_template && !function.is_operator &&
         !function.is_typeless && !function.is_member && function.owner == 0 &&
         llvm::none_of(outline_.named(function.names.front()), [&](DeclarationId id) {
           return needs_[id] >= Need::head && outline_[id].space == function.space;
         });
}

bool Reach::promoteWaiting() {
  const auto promote = [&](const auto& is_due) {
    const auto due = std::ranges::stable_partition(waiting_, std::not_fn(is_due));
    const std::vector<Candidate> promoted(due.begin(), due.end());
    waiting_.erase(due.begin(), due.end());
    for (const Candidate& candidate : promoted)
      keep(candidate.id);
    return !promoted.empty();
  };
  return promote([&](const Candidate& candidate) { return isReady(candidate); }) ||
         promote([&](const Candidate& candidate) { return isLastResort(outline_[candidate.id]); });
}

bool Reach::isHostOnly(const Declaration& function) const {
  if (function.kind != Kind::function || function.body.empty() || function.on_device || function.body_is_interface)
    return false;
  if (function.is_member)
    return !function.is_friend || function.is_operator;
  // A definition need not repeat the attributes of an earlier declaration.
  if (function.owner != 0)
    return llvm::none_of(outline_.named(function.owner), [&](DeclarationId id) {
      return std::any_of(&outline_[id], &outline_[id] + (outline_[id].next - id), [&](const Declaration& member) {
        return member.is_member && member.on_device && member.names == function.names;
      });
    });
  return (function.is_operator && tokens_.inLibrary(function.tokens.begin)) ||
         llvm::none_of(outline_.named(function.names.front()), [&](DeclarationId id) {
           return outline_[id].on_device && outline_[id].body.empty() && outline_[id].space == function.space;
         });
}

void Reach::keep(DeclarationId id) {
  const Declaration& declaration = outline_[id];
  const bool is_launcher = launchers_ != nullptr && launchers_->all.contains(id);
  const bool is_empty_kernel = launchers_ != nullptr && declaration.is_kernel && !declaration.body.empty();
  const bool host_only = !is_launcher && isHostOnly(declaration);
  if (host_only && declaration.owner != 0)
    return; // Its class declares it.
  needs_[id] = host_only || is_empty_kernel ? Need::head : Need::whole;
  unscanned_.push_back(id);
  if (declaration.is_member)
    return;
  outermost_.push_back(id);
  const bool is_type =
      declaration.kind == Kind::record || (declaration.kind == Kind::alias && declaration.next > id + 1);
  if (is_type && associated_.insert(declaration.space).second)
    for (const DeclarationId function : by_arguments_.lookup(declaration.space))
      consider(function);
}

} // namespace culens
