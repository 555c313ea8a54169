#pragma once

// Extrapolates a steady loop. It watches three periods of a few iterations each. If registers, compared values and
// counts each change by the same amount in all three, it moves them on to just before a comparison turns.

#include "analyzer/predict/warp/warp_state.h"

namespace culens::predict {

class LoopSkipper {
public:
  LoopSkipper(const Program& program, int loop);

  /// To be called whenever lanes reach the loop's start: with `again` if they come from inside it. Returns whether
  /// it skipped iterations whose counts are only an average of those before.
  bool arrive(Mask lanes, bool again, WarpState& state);

private:
  /// Which comparisons limit a skip: all, those that are steady, or only the steady ones that end the loop.
  enum class Heed : std::uint8_t { all, steady, ending };
  struct Watched {
    int index = 0;
    bool is_signed = false;
    bool ends_loop = false;
  };
  struct Snapshot {
    std::vector<Value> carried;
    std::map<std::uint32_t, Value> local;
    std::vector<Compared> compared;
    Counts counts;
    std::int64_t when = 0;
  };

  [[nodiscard]] Snapshot snapshot(const WarpState& state) const;
  [[nodiscard]] std::optional<std::int64_t> periodsLeft(Heed heed) const;
  [[nodiscard]] bool registersAreSteady() const;
  [[nodiscard]] bool countsAreSteady() const;
  void skip(std::int64_t periods, bool counts_are_steady, WarpState& state) const;

  std::vector<Slot> carried_; ///< The registers that one iteration hands to the next.
  std::vector<Watched> watched_;
  bool stores_locals_ = false;

  Mask lanes_ = 0;
  std::int64_t entered_at_ = 0;
  std::int64_t iterations_ = 0;
  std::int64_t next_look_ = 0;
  std::int64_t failed_looks_ = 0;
  bool needs_long_period_ = false;
  std::vector<Snapshot> snapshots_;
};

} // namespace culens::predict
