#pragma once

#include "analyzer/launches/function_graph.h"

#include <llvm/ADT/StringSet.h>

namespace clang {
class VarDecl;
} // namespace clang

namespace culens {

/// What the unit as a whole does with its variables.
class VariableUses {
public:
  /// `problems` are the places of Clang's errors.
  VariableUses(clang::ASTContext& context, const FunctionGraph& graph, Places& places,
               const std::vector<clang::SourceLocation>& problems);

  /// Whether it keeps the value that it starts with: it is constant, or all code that can see it only reads it.
  [[nodiscard]] bool neverChanges(const clang::VarDecl& variable);
  /// Clang drops a statement that it cannot read, so a variable that such a one names may have any value.
  [[nodiscard]] bool isSpoiled(const clang::VarDecl& variable) const;
  /// Whether the function has such a statement.
  [[nodiscard]] bool isSpoiled(const clang::FunctionDecl& function) const;

private:
  struct Problem {
    clang::SourceLocation place;
    llvm::StringSet<> names;
  };

  void scan(const clang::Decl& code);
  void walk(const clang::Stmt* statement, bool only_read);
  [[nodiscard]] bool holds(const clang::Decl& code, const Problem& problem) const;

  const clang::SourceManager& sources_;
  const FunctionGraph& graph_;
  Places& places_;
  std::vector<Problem> problems_;
  llvm::DenseSet<const clang::Decl*> scanned_;
  llvm::DenseSet<const clang::Decl*> changed_;
  bool scanned_all_ = false;
};

} // namespace culens
