#pragma once

#include "analyzer/compile/surroundings.h"
#include "analyzer/model/arch.h"
#include "analyzer/store/store.h"
#include "analyzer/support/overlay.h"
#include "analyzer/support/process.h"
#include "analyzer/toolchain/discovery.h"

namespace culens {

/// What `culens capture` read from the compiles of the user's own build, which then need no second one.
struct BuiltUnits {
  std::map<Digest, UnitRecord> records; ///< By the key of `builtManifest`.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
};

struct CompileOptions {
  std::vector<Arch> archs; ///< If any, in place of each command's own targets.
  bool device_only = false;
  bool figures_only = false; ///< No line information and no reading of the source.
  bool use_cache = true;
  bool trace = false;                    ///< Ask cicc where its time goes.
  std::optional<double> timeout_seconds; ///< For each step.
  std::shared_ptr<const BuiltUnits> built;
};

/// What the compilations of one task share.
class CompileContext {
public:
  CompileContext(Store* optional_cache, FileStates& states, fs::path source_root, CompileOptions chosen,
                 Cancellation& stop)
      : cache(optional_cache), files(states), root(std::move(source_root)), options(std::move(chosen)),
        cancellation(stop) {}

  [[nodiscard]] ProcessLimits limits() const;
  [[nodiscard]] double elapsedMs() const;
  /// Each asks its program once.
  [[nodiscard]] OptionalText toolkitVersionOf(const fs::path& compiler);
  [[nodiscard]] HostCompiler hostCompilerAt(const fs::path& program);

  Store* const cache; ///< Where earlier steps and units are looked up. With null, every step runs.
  FileStates& files;
  const fs::path root;
  const CompileOptions options;
  Cancellation& cancellation;
  /// Unsaved text. The unit cache knows nothing of it, so a UnitJob must not be given any.
  std::shared_ptr<const Overlay> overlay = std::make_shared<Overlay>();
  CommandRunner runner = runProcess;
  /// nvdisasm's listings by the cubin's digest, so that locating spills and predicting share one start of it.
  Memo<std::string> listings{std::size_t{128} << 20, [](const std::string& text) { return text.size(); }};
  Surroundings surroundings{runner};

private:
  std::chrono::steady_clock::time_point start_ =
      options.built ? options.built->started : std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<fs::path, OptionalText> toolkit_versions_;
  std::map<fs::path, HostCompiler> host_compilers_;
};

} // namespace culens
