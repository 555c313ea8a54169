#pragma once

#include "analyzer/formats/ptx.h"

namespace culens {

/// Collects the labels and branches of one PTX function while it is read. Instructions are told by their index.
class PtxFlow {
public:
  /// Inline assembly repeats its labels, each time within braces.
  void openScope() { scopes_.emplace_back(); }
  void closeScope();
  void addLabel(std::string_view label, std::size_t instruction) { scopes_.back().labels[label] = instruction; }
  void addBranch(std::string_view label, std::size_t from) { scopes_.back().branches.emplace_back(label, from); }

  void assignLoopDepths(std::vector<PtxInstruction>& instructions) const;

private:
  struct Scope {
    std::map<std::string_view, std::size_t> labels;
    std::vector<std::pair<std::string_view, std::size_t>> branches;
  };

  std::vector<Scope> scopes_{1};
  std::vector<std::pair<std::size_t, std::size_t>> jumps_; ///< From, and to.
};

} // namespace culens
