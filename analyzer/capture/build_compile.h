#pragma once

// A compile that the user's own build runs, and what culens can read from it without compiling again.

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/unit_files.h"
#include "analyzer/launches/source_index.h"

namespace culens {

struct BuildCompile {
  CudaCompiles found;
  /// nvcc itself compiles one file, and leaves the options that culens needs to it. Else culens has to compile
  /// again.
  bool observable = false;
  bool asks_for_figures = false;
  bool has_line_info = false;
  bool relocatable = false;
};

/// The words are the compiler and its arguments, in the working folder.
[[nodiscard]] BuildCompile readBuildCompile(const std::vector<std::string>& words);

struct ObservedCompile {
  ProcessResult observed; ///< With the figures in its messages.
  ProcessResult shown;    ///< What the command alone would have given.
  bool spoiled = false;   ///< It only failed for what culens added.
};

/// Runs an observable compile so that it leaves its files in `folder`.
[[nodiscard]] ObservedCompile observe(const BuildCompile& compile, const fs::path& folder, bool add_line_info,
                                      const Cancellation& cancellation);

/// Reads what `observe` left in the compilation's folder. The compilation ends with the plan that it had.
UnitFiles readObserved(Compilation& compilation, const CompileCommand& command, const ProcessResult& observed,
                       double start_ms, const std::optional<SourceIndex>& source, Unit& unit);

/// Clang's reading of the source, unless the compiler gave no plan that says how.
[[nodiscard]] std::optional<SourceIndex> indexIfPlanned(const Compilation& compilation);

} // namespace culens
