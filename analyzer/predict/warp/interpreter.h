#pragma once

#include "analyzer/predict/program/data_regions.h"
#include "analyzer/predict/warp/arithmetic.h"
#include "analyzer/predict/warp/loop_skipper.h"
#include "analyzer/predict/warp/memory_log.h"

namespace culens::predict {

/// What kept a warp's counts from being exact.
struct Doubts {
  std::set<int> data_branches; ///< Segments that end in one.
  std::set<int> rough_loops;   ///< Their first segments.
  std::set<int> gave_up_at;    ///< Segments at which the steps ran out.
};

/// Runs the warps of one launch, one at a time.
class Interpreter {
public:
  struct Limits {
    std::int64_t steps = 0; ///< For each warp.
    bool skips_loops = true;
  };

  /// The program and the launch must outlive it.
  Interpreter(const Program& program, const ConcreteLaunch& launch, Limits first_limits);

  /// The result holds until the next call.
  const WarpState& run(const WarpPlace& place);

  Limits limits;
  MemoryLog memory;
  Doubts doubts;

private:
  using Barriers = std::array<Mask, 16>;
  struct Frame {
    int call = none;
    Barriers barriers{};
  };
  /// Lanes that run together.
  struct Path {
    int at = none;
    int from = none;
    Mask lanes = 0;
    Mask awaited = 0; ///< If not 0, it waits until these have come to the same place.
    Barriers barriers{};
    std::vector<Frame> frames;
  };

  void follow(Path path);
  void branch(Path& path);
  void take(Path& path, int target) const;
  void branchByTable(Path& path);
  void passDataRegion(Path& path);
  Path takeNextPath();

  void execute(const Step& step, Path& path);
  void write(Slot slot, const Value& value, Mask lanes);
  void loadConstant(const Step& step, Mask lanes);
  void accessLocal(const Step& step, Mask lanes, Mask unsure);
  void forgetLocalsAt(const Step& step, Mask lanes);

  const Program& program_;
  const ConcreteLaunch& launch_;

  std::vector<Slot> specials_;
  std::map<int, DataRegion> regions_;
  std::vector<std::optional<LoopSkipper>> skippers_;

  WarpPlace place_;
  WarpState state_;
  Results results_;
  std::vector<Path> paths_;
};

} // namespace culens::predict
