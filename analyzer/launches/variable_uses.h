#pragma once

#include <llvm/ADT/DenseSet.h>

namespace clang {
class Expr;
class Stmt;
class ValueDecl;
} // namespace clang

namespace culens {

/// How a piece of code treats variables. The members of `this` count as variables.
struct VariableUses {
  llvm::DenseSet<const clang::ValueDecl*> mentioned;
  llvm::DenseSet<const clang::ValueDecl*> assigned; ///< In plain sight, so that the value can be followed.
  llvm::DenseSet<const clang::ValueDecl*> escaped;  ///< May change out of sight, so never known.
  bool this_escaped = false;
};

[[nodiscard]] VariableUses findVariableUses(const clang::Stmt* code);

/// The variable or member of `this` that the expression is; null for anything else.
[[nodiscard]] const clang::ValueDecl* variableNamedBy(const clang::Expr& expression);
/// The argument of std::move or std::forward; null for anything else.
[[nodiscard]] const clang::Expr* forwardedArgument(const clang::Stmt& statement);
/// The two sides of a built-in or trivial `=`; nulls for anything else.
[[nodiscard]] std::pair<const clang::Expr*, const clang::Expr*> plainAssignment(const clang::Stmt& statement);

} // namespace culens
