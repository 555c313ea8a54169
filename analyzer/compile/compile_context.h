#pragma once

#include "analyzer/compile/file_states.h"
#include "analyzer/model/arch.h"
#include "analyzer/store/store.h"
#include "analyzer/support/overlay.h"
#include "analyzer/support/process.h"
#include "analyzer/toolchain/discovery.h"

namespace culens {

struct CompileOptions {
  std::vector<Arch> archs; ///< If any, in place of each command's own targets.
  bool device_only = false;
  bool figures_only = false; ///< No line information and no reading of the source.
  bool use_cache = true;
  bool trace = false;                    ///< Ask cicc where its time goes.
  std::optional<double> timeout_seconds; ///< For each step.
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

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<fs::path, OptionalText> toolkit_versions_;
  std::map<fs::path, HostCompiler> host_compilers_;
};

} // namespace culens
