#include "analyzer/store/facts_cache.h"

namespace culens {
namespace {

/// A step, with its command, takes about the room of a kernel result.
std::size_t weightOf(const UnitFacts& facts) { return facts.kernels.size() + facts.steps.size() + 1; }

} // namespace

std::shared_ptr<const UnitFacts> FactsCache::get(const Digest& result, const std::function<UnitFacts()>& load) {
  std::unique_lock lock(mutex_);
  if (!places_.contains(result)) {
    lock.unlock();
    auto facts = std::make_shared<const UnitFacts>(load());
    lock.lock();
    if (!places_.contains(result)) {
      weight_ += weightOf(*facts);
      places_[result] = entries_.emplace(entries_.begin(), result, std::move(facts));
    }
  }
  entries_.splice(entries_.begin(), entries_, places_[result]);
  for (; weight_ > capacity_ && entries_.size() > 1; entries_.pop_back()) {
    weight_ -= weightOf(*entries_.back().second);
    places_.erase(entries_.back().first);
  }
  return entries_.front().second;
}

} // namespace culens
