#pragma once

#include "analyzer/compare/code_source.h"
#include "analyzer/store/store.h"
#include "analyzer/support/memo.h"

namespace culens {

/// A run's code, from the artifacts in a store. They are named by content, so a JSON report finds its own too if
/// this store made it. What the store lacks is not at hand. For one thread at a time.
class StoredCode : public CodeSource {
public:
  /// `store` may be null.
  StoredCode(Store* store, const Run& run);
  ~StoredCode() override;
  StoredCode(const StoredCode&) = delete;
  StoredCode& operator=(const StoredCode&) = delete;

  OptionalText machineCodeDigest(const KernelResult& result) override;
  Code ptx(const KernelResult& result) override;
  void visitPtx(const KernelResult& result, const InstructionVisitor& visit) override;
  std::vector<Code> sass(const std::vector<const KernelResult*>& results) override;
  OptionalText source(const Unit& unit, const std::string& file) override;

  /// Why something was last found to be not at hand.
  [[nodiscard]] const std::string& lastFailure() const { return failure_; }

private:
  struct Artifact;

  OptionalText load(const OptionalText& digest);
  /// Lasts until the next call.
  const Artifact& artifact(const OptionalText& digest, bool is_ptx);

  Store* store_;
  fs::path root_;
  Memo<Artifact> recent_;
  std::string failure_;
};

} // namespace culens
