#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/stored/project_database.h"

namespace culens {

struct CaptureRequest {
  std::vector<std::string> words; ///< The build's command.
  CompileOptions options;
  bool output_to_errors = false; ///< The build's standard output would spoil culens's own.
  std::function<void(const std::string&)> on_note;
};

struct CapturedBuild {
  int exit_code = 0; ///< The build's, as a shell would report it.
  fs::path compile_commands;
  std::size_t commands = 0; ///< In that file, with those of earlier captures.
  std::shared_ptr<const BuiltUnits> built;
};

/// Runs the build, reads its CUDA compiles while it goes on, and leaves their commands in the project's `.culens`.
/// An analysis of those commands with `built` then compiles only what could not be read.
[[nodiscard]] CapturedBuild captureBuild(ProjectDatabase& database, CaptureRequest request,
                                         Cancellation& cancellation);

} // namespace culens
