#pragma once

#include "analyzer/launches/places.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class ASTContext;
class CXXRecordDecl;
class Decl;
class FunctionDecl;
class Stmt;
class TypedefNameDecl;
} // namespace clang

namespace culens {

/// The runtime calls that matter to a launch.
enum class RuntimeCall : std::uint8_t {
  none,
  launch,
  cooperative_launch,
  launch_with_config,
  launch_with_config_and_array,
  add_graph_node,
  add_graph_node_of_any_kind,
  set_attribute
};
[[nodiscard]] RuntimeCall runtimeCallOf(const clang::FunctionDecl& function);

[[nodiscard]] bool isKernel(const clang::Decl& declaration);
/// Empty for an operator or a constructor.
[[nodiscard]] llvm::StringRef identifierOf(const clang::FunctionDecl& function);
/// A function's body and member initializers, or a variable's initializer. Some may be null.
[[nodiscard]] std::vector<const clang::Stmt*> codeOf(const clang::Decl& declaration);
/// The class whose device code a kernel template is instantiated to run; null if it has none.
[[nodiscard]] const clang::CXXRecordDecl* functorOf(const clang::FunctionDecl& kernel);

/// Who names whom, among the functions and global variables that the user's code can reach. All are canonical
/// declarations.
class FunctionGraph {
public:
  struct Reference {
    const clang::Decl* from = nullptr;
    const clang::Decl* to = nullptr;
    clang::SourceLocation place;
  };

  FunctionGraph(clang::ASTContext& context, Places& places);

  /// Whether it is a kernel, or names or launches one, itself or through what it names.
  [[nodiscard]] bool leadsToLaunch(const clang::Decl& declaration) const;
  /// Those that lead to a launch, outside the toolkit.
  [[nodiscard]] std::vector<const clang::Decl*> launching() const;
  /// Those of them that start when the program does, or that nothing in sight calls.
  [[nodiscard]] std::vector<const clang::Decl*> entryPoints() const;
  [[nodiscard]] llvm::ArrayRef<Reference> referencesTo(const clang::Decl& declaration) const;
  [[nodiscard]] const llvm::SetVector<const clang::Decl*>& usersCode() const { return users_code_; }
  [[nodiscard]] const std::vector<const clang::TypedefNameDecl*>& ownAliases() const { return own_aliases_; }

  [[nodiscard]] const std::vector<const clang::FunctionDecl*>& kernels() const { return kernels_; }
  /// The kernel's position among `kernels`.
  std::size_t indexOf(const clang::FunctionDecl& kernel);
  /// Whether a line at `place` can stand for the kernel. For a library's kernel or a generic one, the lines of the
  /// library cannot.
  [[nodiscard]] bool canStandFor(const clang::FunctionDecl& kernel, clang::SourceLocation place) const;
  /// For a library's kernel or a generic one, the nearest such line that leads to it.
  [[nodiscard]] std::optional<Reference> useOf(const clang::FunctionDecl& kernel) const;

private:
  void scan(const clang::Decl& owner);
  [[nodiscard]] bool isBorrowed(const clang::FunctionDecl& kernel) const;

  Places& places_;
  llvm::SetVector<const clang::Decl*> users_code_;
  std::vector<const clang::TypedefNameDecl*> own_aliases_;
  llvm::SetVector<const clang::Decl*> reached_;
  llvm::DenseMap<const clang::Decl*, llvm::SmallVector<Reference, 1>> references_;
  llvm::SetVector<const clang::Decl*> launching_;
  llvm::SetVector<const clang::Decl*> with_kernels_; ///< Those of them that lead to the name of a kernel.
  llvm::DenseSet<const clang::Decl*> with_launch_syntax_;
  std::vector<const clang::FunctionDecl*> kernels_;
  llvm::DenseMap<const clang::FunctionDecl*, std::size_t> kernel_positions_;
};

/// Where the kernel's definition has its name, or else its declaration.
[[nodiscard]] clang::SourceLocation definitionPlaceOf(const clang::FunctionDecl& kernel);
/// The definition that has the kernel's text, which for an instantiation is the template's. Null without one.
[[nodiscard]] const clang::FunctionDecl* writtenDefinitionOf(const clang::FunctionDecl& kernel);

} // namespace culens
