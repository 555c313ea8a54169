#pragma once

#include "lsp/rpc/message.h"

#include <functional>
#include <map>

namespace culens::lsp {

enum class MessageType : std::uint8_t { error = 1, warning, info, log };

/// All that goes to the client.
class Connection {
public:
  explicit Connection(int output) : output_(output) {}

  /// False once the client has stopped reading for good.
  [[nodiscard]] bool isOpen() const { return open_; }
  /// After a shutdown only answers are sent.
  void mute() { muted_ = true; }

  void reply(const Json& id, Json result);
  void refuse(const Json& id, const RpcError& error);
  void notify(const char* method, Json params);
  /// The result is absent if the client answers with an error.
  using Receiver = std::function<void(const std::optional<Json>& result)>;
  void request(const char* method, Json params, Receiver receive = {});
  void takeResponse(const Message& response);

  void show(MessageType type, const std::string& text);
  void log(const std::string& text);
  /// `chosen` is not called if the question is dismissed.
  void ask(MessageType type, const std::string& text, const std::vector<std::string>& choices,
           std::function<void(std::size_t)> chosen);

  struct Work {
    std::string title;
    std::string message;
    double fraction = 0;
    std::function<void()> cancel;
  };
  /// Begins or updates the progress that is known by `name`.
  void reportWork(const std::string& name, Work work);
  void endWork(const std::string& name);
  void cancelWork(const Json& token);

private:
  struct OpenWork {
    Work work;
    std::string token;
    bool begun = false;
    int percent = 0;
  };

  void send(Json message);
  void sendWork(OpenWork& open);

  int output_;
  bool open_ = true;
  bool muted_ = false;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, Receiver> awaited_;
  std::map<std::string, OpenWork> work_;
};

} // namespace culens::lsp
