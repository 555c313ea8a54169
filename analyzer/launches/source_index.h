#pragma once

// Kernels and their launches, from Clang's reading of a unit's host pass.

#include "analyzer/model/facts.h"
#include "analyzer/support/cancellation.h"
#include "analyzer/support/overlay.h"

#include <functional>

namespace culens {

struct SourceRequest {
  std::string file;
  fs::path directory;
  std::vector<std::string> flags; ///< Those that nvcc gives the host's preprocessor.
  bool relocatable = false;       ///< Kernels may launch kernels.
  /// Tells toolkit headers that are not included as system headers.
  std::function<bool(const std::string&)> is_toolkit_file;
  std::function<bool(const std::string&)> is_project_file;
  std::vector<std::int64_t> gcc_version; ///< Of the host compiler. Empty if that is not GCC.
  const Cancellation* cancellation = nullptr;
  std::shared_ptr<const Overlay> overlay; ///< May be null.
};

/// Files are as Clang spells them.
struct SourceKernel {
  std::string mangled; ///< By Clang, which differs from nvcc for local symbols and may for lambdas.
  bool defined = false;
  std::string file;
  int line = 0;
  int end_line = 0;
  OptionalText use_file; ///< For a library's kernel or a generic one, the user's line that leads to it.
  Figure use_line;
  OptionalText alias;
  OptionalText template_parameters;
  std::vector<KernelParameter> parameters; ///< Without their signature.
};

/// `launch.kernel_name` is left empty; `kernel` is an index, absent if not known.
struct SourceLaunch {
  std::optional<std::size_t> kernel;
  Launch launch;
};

struct SourceOptIn {
  std::optional<std::size_t> kernel;
  Figure bytes;
  OptInKind kind{};
};

struct SourceIndex {
  std::vector<SourceKernel> kernels;
  std::vector<SourceLaunch> launches;
  std::vector<SourceOptIn> opt_ins;
  /// The first thing that Clang could not read. It is no error of the user's: nvcc accepts more.
  OptionalText problem;
  std::map<std::string, bool> files; ///< All that Clang read, and whether each is a system header.
};

[[nodiscard]] SourceIndex indexSource(const SourceRequest& request);

/// Where Clang's own headers have to be for `indexSource` to work.
[[nodiscard]] fs::path clangHeaderFolder();

} // namespace culens
