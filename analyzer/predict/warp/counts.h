#pragma once

#include "analyzer/predict/program/program.h"

namespace culens::predict {

/// How often each segment ran and what each site cost. It is one row of numbers, so that it can be added and
/// scaled.
class Counts {
public:
  /// `guessed_runs` are those that data in memory decides.
  enum OfSegment : std::uint8_t { runs, lanes, guessed_runs };
  /// `requests` are those with a cost. `lanes_asking` adds up their active lanes.
  enum OfSite : std::uint8_t { requests, cost, ideal, wavefronts, lanes_asking, data_requests };

  Counts() = default;
  explicit Counts(const Program& program)
      : first_site_(program.segments.size() * per_segment),
        numbers_(first_site_ + program.sites.size() * per_site) {}

  double& at(std::size_t segment, OfSegment what) { return numbers_[segment * per_segment + what]; }
  double& at(std::size_t site, OfSite what) { return numbers_[first_site_ + site * per_site + what]; }
  [[nodiscard]] double at(std::size_t segment, OfSegment what) const {
    return numbers_[segment * per_segment + what];
  }
  [[nodiscard]] double at(std::size_t site, OfSite what) const {
    return numbers_[first_site_ + site * per_site + what];
  }

  [[nodiscard]] std::vector<double>& numbers() { return numbers_; }
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

  void add(const Counts& other, double times) {
    for (std::size_t index = 0; index < numbers_.size(); ++index)
      numbers_[index] += other.numbers_[index] * times;
  }

private:
  static constexpr std::size_t per_segment = guessed_runs + 1;
  static constexpr std::size_t per_site = data_requests + 1;

  std::size_t first_site_ = 0;
  std::vector<double> numbers_;
};

} // namespace culens::predict
