#pragma once

// Finds where a C++ declaration ends and what it declares, without knowing what any name in it means. A compiler
// checks whatever is built on this, so text that is not understood costs a fallback and gives no wrong answer.

#include "analyzer/slicer/tokens.h"

#include <llvm/ADT/SmallVector.h>

namespace culens {

struct TokenRange {
  TokenIndex begin = 0;
  TokenIndex end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
};

enum class DeclarationKind : std::uint8_t {
  nameless, ///< Nothing can refer to it: an assertion, an explicit instantiation.
  variable,
  function,
  record, ///< A class or enumeration.
  alias,  ///< Of a type, or a concept, or a using-declaration.
  // Only in an outline:
  pragma,
  block, ///< The opening of a namespace or of `extern "C"`.
  namespace_alias,
  using_directive
};

/// What the text of one declaration says.
struct DeclarationHead {
  DeclarationKind kind = DeclarationKind::nameless;
  TokenRange tokens;
  TokenRange body; ///< A function's, with its initializers, or what stands between a class's braces.
  /// Types that any use must match: a function's parameters, or the arguments of a class's specialization.
  TokenRange pattern;
  TokenRange qualifier; ///< What stands before the name in `A<T>::name`.
  llvm::SmallVector<Symbol, 2> names;
  bool is_template : 1 = false;
  bool is_specialization : 1 = false;
  bool is_operator : 1 = false; ///< Not `new` or `delete`, which go by those names.
  bool is_literal_operator : 1 = false;
  bool is_friend : 1 = false;
  bool is_virtual : 1 = false;
  bool is_typeless : 1 = false; ///< A constructor, destructor or deduction guide.
  bool has_storage : 1 = false; ///< In a class, it takes room in the object.
  bool on_device : 1 = false;
  bool is_kernel : 1 = false;
  bool is_explicit_instantiation : 1 = false; ///< With `extern` or without.
  bool body_is_interface : 1 = false;         ///< The function is constexpr, or its type is deduced.
};

/// `a::b<c>::d`
struct QualifiedName {
  TokenIndex begin = 0;
  TokenIndex last = 0; ///< The token `d`, or `operator`.
  TokenIndex end = 0;
  TokenRange arguments; ///< Those of `d`.

  [[nodiscard]] bool empty() const { return begin == end; }
};

class DeclarationReader {
public:
  explicit DeclarationReader(const Tokens& tokens) : tokens_(tokens) {}

  /// Reads at least one token, and none from `limit` on.
  [[nodiscard]] DeclarationHead read(TokenIndex begin, TokenIndex limit);

  /// No token from here on has had a part in what was read.
  [[nodiscard]] TokenIndex horizon() const { return horizon_; }
  /// Returns to the state after the declaration that ends at `end` and had that horizon.
  void rewind(TokenIndex end, TokenIndex horizon);

  /// The token after the bracket that closes the one at `open`.
  [[nodiscard]] TokenIndex afterGroup(TokenIndex open) const;
  [[nodiscard]] TokenIndex afterAttributes(TokenIndex at) const;
  [[nodiscard]] QualifiedName nameAt(TokenIndex at) const;
  /// The next `,` or `;` outside brackets and template arguments, or `limit`.
  [[nodiscard]] TokenIndex endOfItem(TokenIndex at, TokenIndex limit) const;

private:
  [[nodiscard]] bool opensArguments(TokenIndex less) const;
  [[nodiscard]] TokenIndex closeAngles(TokenIndex open, bool trust_blanks) const;
  [[nodiscard]] TokenIndex afterAngles(TokenIndex open) const;
  [[nodiscard]] TokenIndex afterOperatorName(TokenIndex keyword) const;
  [[nodiscard]] TokenIndex afterConstraint(TokenIndex at) const;
  [[nodiscard]] TokenIndex afterSemicolon(TokenIndex at) const;
  void noteTemplate(Symbol name);
  [[nodiscard]] Symbol peek(TokenIndex at) const;

  TokenIndex readTemplateHeads(TokenIndex at);
  TokenIndex readUsing(TokenIndex at);
  TokenIndex readRecord(TokenIndex key);
  TokenIndex readAttribute(TokenIndex at);
  TokenIndex readFunction(const QualifiedName& name, TokenIndex parameters);
  TokenIndex readFunctionBody(TokenIndex at);
  TokenIndex readDeclarators(TokenIndex at);
  void declare(const QualifiedName& name);

  const Tokens& tokens_;
  std::vector<TokenIndex> template_at_; ///< By symbol: where a template first has that name.
  mutable TokenIndex horizon_ = 0;
  DeclarationHead head_;
  TokenIndex limit_ = 0;
};

} // namespace culens
