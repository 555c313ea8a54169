#pragma once

#include "analyzer/model/metrics.h"
#include "analyzer/report/json/json_stream.h"

namespace culens {

/// Looks a key up among members that are given one after the other.
class MemberSearch {
public:
  explicit MemberSearch(std::string_view key) : key_(key) {}

  template <class T>
  MemberSearch& operator()(std::string_view name, T& value) {
    if (!found_ && name == key_)
      found_ = slotOf(value);
    return *this;
  }
  template <Record T>
  MemberSearch& operator()(T& record) {
    if (!found_)
      found_ = memberOf(record, key_);
    return *this;
  }
  /// Each keyed metric is a member of its own.
  MemberSearch& operator()(KeyedFigures& figures) {
    static constexpr JsonSlot::Type optional_figure{.unwrap = [](void* to) {
      auto& [of, key] = *static_cast<std::pair<KeyedFigures*, std::string_view>*>(to);
      return slotOf((*of)[std::string(key)]);
    }};
    // The reader fills a slot before it asks for the next.
    thread_local std::pair<KeyedFigures*, std::string_view> place;
    if (const Metric* metric = found_ ? nullptr : findMetric(key_);
        metric != nullptr && metric->member == nullptr) {
      place = {&figures, metric->key};
      found_ = {&place, &optional_figure};
    }
    return *this;
  }
  [[nodiscard]] JsonSlot found() const { return found_; }

private:
  std::string_view key_;
  JsonSlot found_;
};

} // namespace culens
