#pragma once

#include "analyzer/launches/places.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class Stmt;
} // namespace clang

namespace culens {

/// The runtime calls that matter to a launch.
enum class RuntimeCall : std::uint8_t { none, launch, launch_with_config, set_attribute };
[[nodiscard]] RuntimeCall runtimeCallOf(const clang::FunctionDecl& function);

/// The unit's kernels, and which of the user's functions lead to a launch. Functions are canonical declarations.
class FunctionGraph {
public:
  FunctionGraph(clang::ASTContext& context, Places& places);

  /// Whether the function is the user's and names a kernel or launches one, itself or through its callees.
  [[nodiscard]] bool leadsToLaunch(const clang::FunctionDecl& function) const;
  /// Those that lead to a launch and whose callers are not all in sight.
  [[nodiscard]] std::vector<const clang::FunctionDecl*> entryPoints() const;

  /// The kernel's position in `describeKernels`.
  std::size_t indexOf(const clang::FunctionDecl& kernel);
  [[nodiscard]] std::vector<SourceKernel> describeKernels() const;

private:
  struct Node {
    llvm::SetVector<const clang::FunctionDecl*> callers;
    bool address_taken = false;
  };

  void scanUserCode(const clang::Stmt* statement, const clang::FunctionDecl& owner);
  void scanLibrary(const clang::FunctionDecl& start, clang::SourceLocation use);
  void noteUse(const clang::FunctionDecl& kernel, clang::SourceLocation use);

  clang::ASTContext& context_;
  Places& places_;
  llvm::MapVector<const clang::FunctionDecl*, clang::SourceLocation> kernels_; ///< With their first use.
  llvm::DenseMap<const clang::FunctionDecl*, Node> nodes_;
  llvm::SetVector<const clang::FunctionDecl*> launching_;
  llvm::DenseSet<const clang::FunctionDecl*> scanned_library_;
};

} // namespace culens
