#pragma once

#include "analyzer/model/facts.h"
#include "analyzer/support/digest.h"

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace culens {

/// The most recently used facts, for whoever loads many runs: most of their units have the same. Several threads
/// may use it at once.
class FactsCache {
public:
  explicit FactsCache(std::size_t kernel_results) : capacity_(kernel_results) {}

  [[nodiscard]] std::shared_ptr<const UnitFacts> get(const Digest& result, const std::function<UnitFacts()>& load);

private:
  using Entries = std::list<std::pair<Digest, std::shared_ptr<const UnitFacts>>>;

  std::size_t capacity_;
  std::mutex mutex_;
  std::size_t weight_ = 0;
  Entries entries_; ///< The most recently used first.
  std::unordered_map<Digest, Entries::iterator> places_;
};

} // namespace culens
