#pragma once

#include "lsp/state/document.h"
#include "lsp/state/trust.h"
#include "lsp/state/watched_unit.h"

namespace culens::lsp {

/// Which units the open documents need, and whose turn it is. It knows nothing of the protocol.
class Analyses {
public:
  struct Listener {
    UnitListener units;
    std::function<void()> on_rebound; ///< Units came or went.
    std::function<void(const LiveProject&)> on_trust_needed;
  };
  using Units = std::vector<std::shared_ptr<WatchedUnit>>;

  Analyses(EventLoop& loop, LiveCache& cache, const Options& options, const Trust& trust, Listener listener);

  /// `line`, from 1, is where the user is typing.
  void setBuffer(const Document& document, Figure line);
  void closeBuffer(const fs::path& file);
  void saved(const fs::path& file);
  /// After a change of the options or of trust.
  void reconsider();
  void lookAt(const OptionalText& kernel, const OptionalText& arch);
  void retireAll();

  /// Starts what is due, and says when to call it again.
  Clock::time_point advance();

  /// Whether the file's units are known and have been looked up in the history.
  [[nodiscard]] bool isReady(const fs::path& file) const;
  [[nodiscard]] bool isIdle() const;
  /// Null until the file has been looked at.
  [[nodiscard]] const FileBinding* bindingOf(const fs::path& file) const;
  /// Those that stand for the file, the best first, and then any other that reads it.
  [[nodiscard]] Units unitsOf(const fs::path& file) const;
  [[nodiscard]] Units all() const;
  [[nodiscard]] const OptionalText& kernelInView() const { return environment_.focus_kernel; }
  [[nodiscard]] const OptionalText& archInView() const { return environment_.focus_arch; }

private:
  using UnitKey = std::pair<fs::path, UnitName>;
  struct Survey {
    std::vector<OpenFile> files;
    std::vector<FileBinding> bindings;
    std::map<fs::path, std::string> stamps;
    /// Sources that have no stamp yet, as they were compiled. The survey leaves those that have changed since.
    Overlay::Texts unstamped;
  };

  void fileChanged(const fs::path& file);
  void startSurvey();
  void takeSurvey(const Survey& survey);
  void rebind();
  [[nodiscard]] LiveUnit describe(const FileBinding& binding, const UnitRequest& request) const;
  void startDue(WatchedUnit::Job job, Clock::time_point& next);

  const Trust& trust_;
  Listener listener_;
  Overlay::Texts buffers_;
  UnitEnvironment environment_;
  std::map<fs::path, OpenFile> open_;
  std::map<fs::path, FileBinding> bindings_;
  std::map<UnitKey, std::shared_ptr<WatchedUnit>> units_;

  const std::shared_ptr<FileBinder> binder_ = std::make_shared<FileBinder>();
  bool surveying_ = false;
  Clock::time_point next_survey_;
  std::map<fs::path, std::string> stamps_; ///< Of the sources that are not open.
};

} // namespace culens::lsp
