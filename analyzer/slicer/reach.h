#pragma once

// Which declarations some code may depend on. It goes by names, and errs towards more: every overload and
// specialization that lookup could find is reached, unless it needs a class that is not.

#include "analyzer/slicer/launchers.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace culens {

enum class Need : std::uint8_t {
  none,
  undecided, ///< Only while the search runs.
  name,      ///< A function that no call can choose, though its name has to be known.
  head,      ///< A function without its body, such as a host function whose type device code asks for.
  whole
};

class Reach {
public:
  /// `code` stands in the global namespace, after all else.
  Reach(const Outline& outline, std::span<const Token> code) : Reach(outline, code, nullptr) {}
  /// What the launchers need. They keep their bodies, and the kernels lose theirs.
  Reach(const Outline& outline, const Launchers& launchers) : Reach(outline, {}, &launchers) {}

  [[nodiscard]] Need operator[](DeclarationId id) const { return needs_[id]; }
  /// Those outside classes that are needed, in the order of the text.
  [[nodiscard]] const std::vector<DeclarationId>& outermost() const { return outermost_; }

private:
  /// A declaration that lookup may find, and what else it waits for.
  struct Candidate {
    DeclarationId id = 0;
    /// Of each list, one has to be reached.
    llvm::SmallVector<llvm::SmallVector<DeclarationId, 4>, 1> classes;
  };

  Reach(const Outline& outline, std::span<const Token> code, const Launchers* launchers);

  void scan(std::span<const Token> code, Space space);
  void scanDeclaration(DeclarationId id);
  void addImplicitUses(std::span<const Token> code, std::size_t at);
  void lookUp(Symbol name, const Spaces& spaces);
  void lookUpByArguments(Symbol name);
  void mention(Symbol name);
  void consider(DeclarationId id);
  void keep(DeclarationId id);
  bool promoteWaiting();
  [[nodiscard]] Candidate candidateFor(DeclarationId id) const;
  [[nodiscard]] llvm::SmallVector<DeclarationId, 4> classesAt(TokenRange type, const Declaration& user) const;
  [[nodiscard]] bool isHidden(Symbol name, const Declaration& user) const;
  [[nodiscard]] bool isSelective(DeclarationId id) const;
  [[nodiscard]] bool isLastResort(const Declaration& function) const;
  [[nodiscard]] bool isReady(const Candidate& candidate) const;
  [[nodiscard]] bool isHostOnly(const Declaration& function) const;
  const Spaces& visibleFrom(Space space);

  const Outline& outline_;
  const Tokens& tokens_;
  const Launchers* launchers_; ///< Null for a slice of device code.
  std::vector<Need> needs_;
  std::vector<bool> mentioned_; ///< By symbol, in any scope.
  std::vector<bool> called_;
  std::vector<DeclarationId> unscanned_;
  std::vector<DeclarationId> outermost_;
  std::vector<Candidate> waiting_;
  llvm::DenseMap<Symbol, llvm::SmallVector<DeclarationId, 4>> unmentioned_members_;
  llvm::DenseMap<Space, llvm::SmallVector<DeclarationId, 4>> by_arguments_; ///< Until their space has a class.
  llvm::DenseSet<Space> associated_;
  llvm::DenseMap<Space, Spaces> visible_;
};

} // namespace culens
