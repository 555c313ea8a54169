#include "analyzer/slicer/launchers.h"

#include <llvm/ADT/DenseMap.h>

namespace culens {
namespace {

using Kind = DeclarationKind;

bool mayLaunch(const Declaration& declaration) {
  if (declaration.kind == Kind::function)
    return !declaration.on_device && !declaration.body.empty();
  return declaration.kind == Kind::variable || declaration.kind == Kind::alias ||
         declaration.is_explicit_instantiation;
}

bool isRoot(const Declaration& declaration) {
  return !declaration.is_member && declaration.kind != Kind::alias &&
         (!declaration.is_template || declaration.is_specialization);
}

} // namespace

Launchers findLaunchers(const Outline& outline) {
  const Tokens& tokens = outline.tokens();
  std::vector<Symbol> pending;
  llvm::DenseMap<Symbol, llvm::SmallVector<DeclarationId, 2>> users;
  for (DeclarationId id = 1; id < outline.declarations().size(); ++id) {
    const Declaration& declaration = outline[id];
    if (declaration.tokens.empty() || tokens.inLibrary(declaration.tokens.begin))
      continue;
    if (declaration.kind == Kind::function && declaration.is_kernel && declaration.is_template)
      pending.insert(pending.end(), declaration.names.begin(), declaration.names.end());
    for (TokenIndex at = declaration.tokens.begin; mayLaunch(declaration) && at < declaration.tokens.end; ++at)
      if (tokens.isName(tokens[at]))
        users[tokens[at]].push_back(id);
  }

  Launchers launchers;
  while (!pending.empty()) {
    const Symbol name = pending.back();
    pending.pop_back();
    for (const DeclarationId id : std::exchange(users[name], {})) {
      if (!launchers.all.insert(id).second)
        continue;
      if (isRoot(outline[id]))
        launchers.roots.push_back(id);
      // A constructor or an operator is called without its own name.
      for (const Declaration* scope = &outline[id];; scope = &outline[scope->parent]) {
        pending.insert(pending.end(), scope->names.begin(), scope->names.end());
        pending.push_back(scope->owner);
        if (!scope->is_member)
          break;
      }
    }
  }
  std::ranges::sort(launchers.roots);
  return launchers;
}

} // namespace culens
