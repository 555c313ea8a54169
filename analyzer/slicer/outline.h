#pragma once

// The declarations of a preprocessed unit, with the namespaces and classes that they stand in.

#include "analyzer/slicer/declaration_reader.h"

#include <span>

namespace culens {

using DeclarationId = std::uint32_t;
/// A namespace goes by its first opening. An inline or unnamed one counts as the one around it.
using Space = DeclarationId;
using Spaces = llvm::SmallVector<Space, 8>;
inline constexpr Space global_space = 0;

struct Declaration : DeclarationHead {
  DeclarationId parent = 0;   ///< The block or class that it is written in.
  DeclarationId next = 0;     ///< The first after it and its members.
  Space space = 0;            ///< What it is a member of, directly or through classes.
  Space target = 0;           ///< What a block opens, or what an alias or a directive names.
  Symbol owner = 0;           ///< The class, for a member that is defined outside it.
  bool is_member = false;     ///< Written in a class.
  bool is_structural = false; ///< Every slice has it, so that every namespace can be named.
  TokenIndex horizon = 0;     ///< The reader's, after it.
};

class Outline {
public:
  explicit Outline(std::function<bool(const std::string&)> is_library);

  /// Reads again from the first declaration that differs.
  void update(std::string text);

  [[nodiscard]] const Tokens& tokens() const { return tokens_; }
  [[nodiscard]] const DeclarationReader& reader() const { return reader_; }
  /// In the order of the text. The first is the global namespace.
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }
  [[nodiscard]] const Declaration& operator[](DeclarationId id) const { return declarations_[id]; }
  /// Those outside classes that declare the name, or define a member of a class of that name.
  [[nodiscard]] std::span<const DeclarationId> named(Symbol name) const;
  [[nodiscard]] const std::vector<DeclarationId>& structural() const { return structural_; }

  /// Where an unqualified name is looked for.
  [[nodiscard]] Spaces visibleFrom(Space space) const;
  /// Adds what using-directives bring into these.
  void followDirectives(Spaces& spaces) const;
  /// The namespaces that the name stands for in any of these.
  [[nodiscard]] Spaces spacesNamed(Symbol name, const Spaces& within) const;
  /// Follows `a::b::` from `at` for as long as it names namespaces, and returns where the next name is looked for.
  [[nodiscard]] Spaces followQualifier(TokenIndex& at, Space from) const;
  /// The namespace that the name at `at` stands for; `from` itself if it is none.
  [[nodiscard]] Space spaceAt(TokenIndex at, Space from) const;

private:
  void truncate(DeclarationId size);
  DeclarationId add(Declaration declaration);
  TokenIndex readNamespace(TokenIndex at, DeclarationId& block);
  TokenIndex readDeclaration(TokenIndex at, TokenIndex limit, DeclarationId parent, int depth);
  [[nodiscard]] bool standsAlone(Symbol pragma) const;

  Tokens tokens_;
  DeclarationReader reader_{tokens_};
  std::vector<Declaration> declarations_;
  std::vector<llvm::SmallVector<DeclarationId, 2>> by_name_;
  std::vector<DeclarationId> structural_;
  std::vector<DeclarationId> directives_;
};

} // namespace culens
