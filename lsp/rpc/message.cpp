#include "lsp/rpc/message.h"

#include <fmt/format.h>

namespace culens::lsp {
namespace {

Json parseWithinLimit(std::string_view body) {
  try {
    return Json::parse(body, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > max_message_nesting)
        throw RpcError(ErrorCode::parse_error,
                       fmt::format("the message nests more than {} deep", max_message_nesting));
      return true;
    });
  } catch (const Json::exception& failure) {
    constexpr std::size_t longest_reason = 200;
    throw RpcError(ErrorCode::parse_error, std::string(failure.what()).substr(0, longest_reason));
  }
}

void require(bool holds, const char* otherwise) {
  if (!holds)
    throw RpcError(ErrorCode::invalid_request, otherwise);
}

} // namespace

Message decodeMessage(std::string_view body) {
  Message message;
  try {
    Json json = parseWithinLimit(body);
    require(json.is_object(), "a message is a JSON object; there are no batches");
    const bool has_id = json.contains("id");
    if (json["id"].is_number_integer() || json["id"].is_string())
      message.id = json["id"];
    require(json["jsonrpc"] == "2.0", R"("jsonrpc" has to be "2.0")");
    if (!json.contains("method") && (json.contains("result") || json.contains("error"))) {
      message.kind = Message::Kind::response;
      message.params = std::move(json["result"]);
      if (!json["error"].is_null())
        message.error.emplace(ErrorCode::request_failed, "the client declined");
      return message;
    }
    require(json["method"].is_string(), R"("method" has to be a string)");
    require(!has_id || !message.id.is_null(), R"("id" has to be an integer or a string)");
    message.kind = has_id ? Message::Kind::request : Message::Kind::notification;
    message.method = json["method"];
    message.params = std::move(json["params"]);
  } catch (const RpcError& failure) {
    message.error = failure;
  }
  return message;
}

const Json& valueAt(const Json& json, std::initializer_list<const char*> path) {
  static const Json absent;
  const Json* value = &json;
  for (const char* key : path) {
    const auto member = value->find(key);
    if (member == value->end())
      return absent;
    value = &*member;
  }
  return *value;
}

} // namespace culens::lsp
