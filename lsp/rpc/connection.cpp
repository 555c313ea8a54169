#include "lsp/rpc/connection.h"

#include "analyzer/support/text.h"
#include "lsp/rpc/framing.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <poll.h>
#include <unistd.h>

namespace culens::lsp {
namespace {

/// A client that never answers must not make the server grow.
constexpr std::size_t max_awaited = 256;

/// Some editors make links, even to commands, of what looks like one in a message. A file's name must not.
std::string withoutLinks(const std::string& text) { return replaceAll(printable(text), "](", "] ("); }

} // namespace

void Connection::send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string bytes = framed(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  for (std::size_t sent = 0; open_ && sent < bytes.size();) {
    const ssize_t count = write(output_, bytes.data() + sent, bytes.size() - sent);
    if (count >= 0)
      sent += static_cast<std::size_t>(count);
    else if (pollfd writable{output_, POLLOUT, 0}; errno == EAGAIN)
      poll(&writable, 1, -1);
    else
      open_ = errno == EINTR;
  }
}

void Connection::reply(const Json& id, Json result) { send({{"id", id}, {"result", std::move(result)}}); }

void Connection::refuse(const Json& id, const RpcError& error) {
  send({{"id", id}, {"error", {{"code", static_cast<int>(error.code)}, {"message", withoutLinks(error.what())}}}});
}

void Connection::notify(const char* method, Json params) {
  if (!muted_)
    send({{"method", method}, {"params", std::move(params)}});
}

void Connection::request(const char* method, Json params, Receiver receive) {
  if (muted_)
    return;
  Json message{{"id", ++last_id_}, {"method", method}};
  if (!params.is_null())
    message["params"] = std::move(params);
  if (receive)
    awaited_[last_id_] = std::move(receive);
  if (awaited_.size() > max_awaited)
    awaited_.erase(awaited_.begin());
  send(std::move(message));
}

void Connection::takeResponse(const Message& response) {
  if (const auto awaited = awaited_.extract(response.id.is_number() ? response.id.get<std::int64_t>() : 0))
    awaited.mapped()(response.error ? std::nullopt : std::make_optional(response.params));
}

void Connection::show(MessageType type, const std::string& text) {
  notify("window/showMessage", {{"type", type}, {"message", "culens: " + withoutLinks(text)}});
}

void Connection::log(const std::string& text) {
  notify("window/logMessage", {{"type", MessageType::log}, {"message", printable(text)}});
}

void Connection::ask(MessageType type, const std::string& text, const std::vector<std::string>& choices,
                     std::function<void(std::size_t)> chosen) {
  Json actions = Json::array();
  for (const std::string& choice : choices)
    actions.push_back({{"title", choice}});
  request("window/showMessageRequest",
          {{"type", type}, {"message", "culens: " + withoutLinks(text)}, {"actions", actions}},
          [choices, chosen = std::move(chosen)](const std::optional<Json>& answer) {
            for (std::size_t index = 0; answer && index < choices.size(); ++index)
              if (valueAt(*answer, {"title"}) == choices[index])
                chosen(index);
          });
}

void Connection::sendWork(OpenWork& open) {
  open.percent = std::max(open.percent, static_cast<int>(open.work.fraction * 100));
  Json value{{"kind", open.begun ? "report" : "begin"},
             {"message", withoutLinks(open.work.message)},
             {"percentage", open.percent},
             {"cancellable", true}};
  if (!std::exchange(open.begun, true))
    value["title"] = withoutLinks(open.work.title);
  notify("$/progress", {{"token", open.token}, {"value", std::move(value)}});
}

void Connection::reportWork(const std::string& name, Work work) {
  const auto [entry, is_new] = work_.try_emplace(name);
  OpenWork& open = entry->second;
  open.work = std::move(work);
  if (open.begun)
    sendWork(open);
  if (!is_new)
    return;
  open.token = "culens/" + std::to_string(last_id_ + 1);
  request("window/workDoneProgress/create", {{"token", open.token}},
          [this, name, early = open](const std::optional<Json>& created) mutable {
            const auto still = work_.find(name);
            const bool goes_on = still != work_.end() && still->second.token == early.token;
            if (!created)
              return;
            // The client keeps a token until its work has begun and ended.
            sendWork(goes_on ? still->second : early);
            if (!goes_on)
              notify("$/progress", {{"token", early.token}, {"value", {{"kind", "end"}}}});
          });
}

void Connection::endWork(const std::string& name) {
  if (const auto open = work_.extract(name); open && open.mapped().begun)
    notify("$/progress", {{"token", open.mapped().token}, {"value", {{"kind", "end"}}}});
}

void Connection::cancelWork(const Json& token) {
  const auto open = std::ranges::find_if(work_, [&](const auto& entry) { return token == entry.second.token; });
  if (open != work_.end())
    open->second.work.cancel();
}

} // namespace culens::lsp
