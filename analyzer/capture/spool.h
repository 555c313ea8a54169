#pragma once

// The folder through which the compiles of a captured build report to `culens capture`. They only leave files
// there, so the build never waits for culens's reading.

#include "analyzer/capture/recorder.h"
#include "analyzer/compile/file_states.h"
#include "analyzer/toolchain/build_command.h"

namespace culens {

class Spool {
public:
  struct Start {
    std::string id;
    CompileCommand command; ///< With flags for the variables that the build has set.
    FileStates::Time at{};
    bool observed = false; ///< It leaves its files in `filesOf(id)`, and an `End` follows.
  };
  struct End {
    std::string id;
    ProcessResult result;
  };
  struct News {
    std::vector<Start> starts; ///< In order, and never later than their ends.
    std::vector<End> ends;
  };

  explicit Spool(fs::path folder) : folder_(std::move(folder)) {}
  /// The spool of the capture that this process is part of. Its own children are then no part of it.
  [[nodiscard]] static std::optional<Spool> takeFromEnvironment();

  /// Readies an empty folder, and returns the changes to the environment that make a build report to it.
  [[nodiscard]] EnvironmentChanges open(bool line_info) const;
  /// What has been reported since the last call.
  [[nodiscard]] News collect() const;
  [[nodiscard]] fs::path filesOf(const std::string& id) const { return folder_ / "files" / id; }

  /// Runs and reports one command of the build. The result is as that of `recordCompile`.
  [[nodiscard]] std::optional<ProcessResult> report(const RecordRequest& request,
                                                    Cancellation& cancellation) const;

private:
  void post(const std::string& name, std::string_view bytes) const;

  fs::path folder_;
};

} // namespace culens
