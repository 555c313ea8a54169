// The life of the connection, and which handler a message goes to.

#include "lsp/server.h"

#include "analyzer/support/version.h"
#include "lsp/rpc/framing.h"
#include "lsp/session.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include <unistd.h>

namespace culens::lsp {
namespace {

constexpr std::size_t max_waiting_requests = 256;
/// How long a request waits for a better answer than there is now. Helix gives up on one after 20 seconds.
constexpr std::chrono::seconds patience{15};
constexpr int incremental_sync = 2;

bool isRunning(pid_t process) { return kill(process, 0) == 0 || errno != ESRCH; }

class Server {
public:
  explicit Server(const ServerSetup& setup) : input_(setup.input), session_(setup.output, setup.options) {
    workbench_.trust.everything = setup.trust;
  }

  ~Server() { stopWork(); }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  bool run(const Cancellation& interruption) {
    while (!ended_ && connection_.isOpen() && !interruption.requested() &&
           (!client_process_ || isRunning(*client_process_))) {
      Clock::time_point next = Clock::now() + std::chrono::seconds(1);
      guarded([&] {
        session_.publisher.noticeStaleness();
        next = workbench_.advance();
        std::erase_if(waiting_,
                      [&](const Waiting& waiting) { return tryToAnswer(waiting.request, waiting.since); });
        if (stage_ == Stage::serving)
          session_.publisher.flush();
      });
      guarded([&] {
        if (workbench_.loop.wait(input_, next))
          readInput();
      });
    }
    return stage_ == Stage::shut_down;
  }

private:
  enum class Stage : std::uint8_t { uninitialized, serving, shut_down };
  struct Waiting {
    Message request;
    Clock::time_point since;
  };

  /// A fault in handling one event must not end the service.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const Json::exception& failure) {
      connection_.log(std::string("a notification is ignored: ") + failure.what());
    } catch (const std::exception& failure) {
      connection_.show(MessageType::error, failure.what());
    }
  }

  void stopWork() {
    session_.stopTuning();
    workbench_.stop();
  }

  void readInput() {
    std::array<char, 1 << 16> bytes;
    const ssize_t count = read(input_, bytes.data(), bytes.size());
    if (count <= 0) {
      ended_ = count == 0 || (errno != EINTR && errno != EAGAIN);
      return;
    }
    frames_.feed({bytes.data(), static_cast<std::size_t>(count)});
    for (auto frame = frames_.next(); frame && !ended_; frame = frames_.next())
      if (frame->problem)
        connection_.refuse(nullptr, {ErrorCode::parse_error, *frame->problem});
      else
        guarded([&] { take(decodeMessage(frame->body)); });
  }

  void take(Message message) {
    switch (message.kind) {
    case Message::Kind::invalid: connection_.refuse(message.id, *message.error); break;
    case Message::Kind::response:
      if (stage_ == Stage::serving)
        connection_.takeResponse(message);
      break;
    case Message::Kind::notification: takeNotification(message.method, message.params); break;
    case Message::Kind::request:
      if (tryToAnswer(message, Clock::now()))
        break;
      if (waiting_.size() < max_waiting_requests)
        waiting_.push_back({std::move(message), Clock::now()});
      else
        connection_.refuse(message.id, {ErrorCode::request_failed, "too many requests are waiting"});
    }
  }

  /// False if the request has to wait. Else it has been answered, once.
  bool tryToAnswer(const Message& request, Clock::time_point since) {
    session_.request_is_overdue = Clock::now() - since > patience;
    try {
      Answer result = answer(request.method, request.params);
      if (!result)
        return false;
      connection_.reply(request.id, std::move(*result));
    } catch (const RpcError& failure) {
      connection_.refuse(request.id, failure);
    } catch (const Json::exception& failure) {
      connection_.refuse(request.id, {ErrorCode::invalid_params, failure.what()});
    } catch (const std::exception& failure) {
      connection_.refuse(request.id, {ErrorCode::request_failed, failure.what()});
    }
    return true;
  }

  Answer answer(const std::string& method, const Json& params) {
    using Handler = Answer (*)(Session&, const Json&);
    static const std::map<std::string, Handler> handlers{
        {"textDocument/hover", hover},
        {"textDocument/codeLens", codeLenses},
        {"textDocument/inlayHint", inlayHints},
        {"textDocument/codeAction", codeActions},
        {"workspace/executeCommand", executeCommand},
        {"culens/code", code},
        {"culens/status", [](Session& session, const Json&) -> Answer { return session.publisher.status(); }}};
    if (stage_ == Stage::shut_down)
      throw RpcError(ErrorCode::invalid_request, "the server has been shut down");
    if (method == "initialize")
      return initialize(params);
    if (stage_ == Stage::uninitialized)
      throw RpcError(ErrorCode::server_not_initialized, "the first request has to be initialize");
    if (method == "shutdown")
      return shutDown();
    const auto handler = handlers.find(method);
    if (handler == handlers.end())
      throw RpcError(ErrorCode::method_not_found, "there is no method " + method);
    return handler->second(session_, params);
  }

  Json initialize(const Json& params) {
    if (stage_ != Stage::uninitialized)
      throw RpcError(ErrorCode::invalid_request, "initialize may be sent only once");
    session_.abilities = readAbilities(params.at("capabilities"));
    workbench_.encoding = session_.abilities.utf8 ? Encoding::utf8 : Encoding::utf16;
    for (const Json& folder : valueAt(params, {"workspaceFolders"}))
      workbench_.addFolder(folder.at("uri"));
    if (const auto root = readText(valueAt(params, {"rootUri"}));
        root && workbench_.options.choices.workspace_folders.empty())
      workbench_.addFolder(*root);
    // A client in another container has an id that means nothing here.
    if (const Json& id = valueAt(params, {"processId"});
        id.is_number_unsigned() && id > 0 && id <= INT32_MAX && isRunning(id))
      client_process_ = id.get<pid_t>();
    // Only here: later settings may come out of the repository itself.
    if (const Json& trusted = valueAt(params, {"initializationOptions", "trusted"}); trusted.is_boolean())
      workbench_.trust.of_workspace = trusted.get<bool>();
    configure(valueAt(params, {"initializationOptions"}));
    stage_ = Stage::serving;
    const Json capabilities{
        {"positionEncoding", session_.abilities.utf8 ? "utf-8" : "utf-16"},
        {"textDocumentSync", {{"openClose", true}, {"change", incremental_sync}, {"save", true}}},
        {"hoverProvider", true},
        {"codeLensProvider", {{"resolveProvider", false}}},
        {"inlayHintProvider", true},
        {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix", "source.culens"})}}},
        {"executeCommandProvider", {{"commands", commandNames()}}},
        {"workspace", {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}}}}};
    return {{"capabilities", capabilities}, {"serverInfo", {{"name", "culens"}, {"version", culensVersion()}}}};
  }

  Json shutDown() {
    for (const Waiting& waiting : std::exchange(waiting_, {}))
      connection_.refuse(waiting.request.id, {ErrorCode::request_cancelled, "the server is shutting down"});
    stage_ = Stage::shut_down;
    connection_.mute();
    stopWork();
    return nullptr;
  }

  void configure(const Json& settings) {
    for (const std::string& mistake : readSettings(settings, workbench_.options))
      connection_.show(MessageType::warning, mistake);
    workbench_.analyses.reconsider();
  }

  void cancel(const Json& id) {
    if (std::erase_if(waiting_, [&](const Waiting& waiting) { return waiting.request.id == id; }) > 0)
      connection_.refuse(id, {ErrorCode::request_cancelled, "cancelled"});
  }

  void change(const Json& params) {
    std::vector<Workbench::Change> changes;
    for (const Json& change : params.at("contentChanges")) {
      const Json& range = valueAt(change, {"range"});
      changes.emplace_back(range.is_null() ? std::nullopt : std::optional(readRange(range)), change.at("text"));
    }
    workbench_.change(readUri(params), params.at("textDocument").at("version"), changes);
    session_.stopTuning();
    session_.publisher.textChanged();
  }

  void changeFolders(const Json& event) {
    for (const Json& folder : event.at("removed"))
      workbench_.removeFolder(folder.at("uri"));
    for (const Json& folder : event.at("added"))
      workbench_.addFolder(folder.at("uri"));
    workbench_.analyses.reconsider();
  }

  void takeNotification(const std::string& method, const Json& params) {
    ended_ = method == "exit";
    if (stage_ != Stage::serving)
      return;
    if (method == "textDocument/didChange") {
      change(params);
    } else if (method == "textDocument/didOpen") {
      const Json& item = params.at("textDocument");
      workbench_.open(item.at("uri"), item.at("languageId"), item.at("version"), item.at("text"));
      session_.publisher.textChanged();
    } else if (method == "textDocument/didClose") {
      workbench_.close(readUri(params));
      session_.publisher.textChanged();
    } else if (method == "textDocument/didSave") {
      if (const Document* document = workbench_.document(readUri(params)))
        workbench_.analyses.saved(document->file);
    } else if (method == "workspace/didChangeConfiguration") {
      configure(valueAt(params, {"settings", "culens"}));
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      changeFolders(params.at("event"));
    } else if (method == "$/cancelRequest") {
      cancel(params.at("id"));
    } else if (method == "window/workDoneProgress/cancel") {
      connection_.cancelWork(params.at("token"));
    }
  }

  int input_;
  Session session_;
  Connection& connection_ = session_.connection;
  Workbench& workbench_ = session_.workbench;
  FrameReader frames_;
  Stage stage_ = Stage::uninitialized;
  bool ended_ = false;
  std::optional<pid_t> client_process_;
  std::vector<Waiting> waiting_;
};

} // namespace

bool serve(const ServerSetup& setup, const Cancellation& interruption) { return Server(setup).run(interruption); }

} // namespace culens::lsp
