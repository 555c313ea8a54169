#pragma once

#include "analyzer/live/live_project.h"
#include "analyzer/support/cancellation.h"
#include "lsp/rpc/event_loop.h"

namespace culens::lsp {

/// Runs `culens serve` on the loopback address for as long as the language server lives, once for each database.
class Dashboards {
public:
  /// The origin, or why there is none.
  using Receiver = std::function<void(const OptionalText& origin, const std::string& failure)>;

  explicit Dashboards(EventLoop& loop) : loop_(loop) {}

  /// Calls back once the dashboard answers.
  void open(const LiveProject& project, const Receiver& receive);
  void stopAll();

private:
  struct Running {
    int port = 0;
    Cancellation stop;
  };

  EventLoop& loop_;
  std::map<fs::path, std::shared_ptr<Running>> running_;
};

} // namespace culens::lsp
