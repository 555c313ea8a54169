#pragma once

// What the handlers of one client's messages work with.

#include "lsp/protocol.h"
#include "lsp/rpc/connection.h"

namespace culens::lsp {

/// Absent if the answer has to wait for the history or for nvdisasm; the handler is then called again later.
using Answer = std::optional<Json>;

/// Tells the client what has changed: diagnostics, that lenses and hints are due again, and the status.
class Publisher {
public:
  Publisher(Connection& connection, Workbench& workbench, const Abilities& abilities)
      : connection_(connection), workbench_(workbench), abilities_(abilities) {}

  void textChanged() { problems_due_ = true; }
  void resultsChanged();
  void listingsChanged() { ++revision_; }
  void takeNews(const WatchedUnit& unit, const News& news);
  void takePredictions(const WatchedUnit& unit);
  /// An edit in one file makes the figures in others stale.
  void noticeStaleness();
  void flush();

  [[nodiscard]] Json status() const;
  /// As last published.
  [[nodiscard]] std::vector<Problem> problemsIn(const fs::path& file) const;

private:
  /// One request at a time, however many results come while the client is busy with it.
  struct Refresh {
    bool due = false;
    bool awaited = false;
  };

  [[nodiscard]] Json versions() const;
  void publishProblems();
  void addOwnProblems();
  void refresh(const char* method, Refresh& state);

  Connection& connection_;
  Workbench& workbench_;
  const Abilities& abilities_;
  bool problems_due_ = false;
  ProblemsByFile problems_;
  std::map<std::string, Json> published_;
  std::size_t current_units_ = 0;
  Refresh lenses_;
  Refresh hints_;
  std::int64_t revision_ = 0;
  Json last_status_;
};

/// The kernel that was last tuned. Its trials hold for as long as its unit shows the same result.
struct TunedKernel {
  std::weak_ptr<const LiveResult> result;
  Tuning tuning;
};

struct Session {
  Session(int output, Options options);

  void askForTrust(const LiveProject& project);
  void reportWork(const std::string& name, Connection::Work work);
  void stopTuning() const;

  Connection connection;
  Abilities abilities;
  Publisher publisher;
  bool request_is_overdue = false; ///< The one being handled has waited long, and should take what there is.
  std::set<fs::path> asked_for_trust;
  std::optional<TunedKernel> tuned;
  std::shared_ptr<Cancellation> tuning;
  std::optional<TemporaryFolder> code_folder; ///< For the PTX and SASS that a client is asked to open.
  Workbench workbench;
};

// requests.cpp
[[nodiscard]] Answer hover(Session& session, const Json& params);
[[nodiscard]] Answer codeLenses(Session& session, const Json& params);
[[nodiscard]] Answer inlayHints(Session& session, const Json& params);
[[nodiscard]] Answer code(Session& session, const Json& params);

// commands.cpp
[[nodiscard]] std::vector<std::string> commandNames();
[[nodiscard]] Answer executeCommand(Session& session, const Json& params);
[[nodiscard]] Answer codeActions(Session& session, const Json& params);

} // namespace culens::lsp
