#pragma once

// JSON-RPC messages. Slow to compile: include it in as few files as possible.

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace culens::lsp {

using Json = nlohmann::json;

inline constexpr int max_message_nesting = 64;

// NOLINTNEXTLINE(performance-enum-size)
enum class ErrorCode : int {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  server_not_initialized = -32002,
  request_failed = -32803,
  request_cancelled = -32800
};

class RpcError : public std::runtime_error {
public:
  RpcError(ErrorCode kind, const std::string& message) : std::runtime_error(message), code(kind) {}
  ErrorCode code;
};

struct Message {
  enum class Kind : std::uint8_t { request, notification, response, invalid };
  Kind kind = Kind::invalid;
  Json id; ///< Null if there is none, or none that can be answered to.
  std::string method;
  Json params; ///< Of a response: its result.
  std::optional<RpcError> error;
};

/// Takes any bytes. What is no message comes back as `invalid`, with the error to answer.
[[nodiscard]] Message decodeMessage(std::string_view body);

/// The value at a path of keys; null if one of them is missing.
[[nodiscard]] const Json& valueAt(const Json& json, std::initializer_list<const char*> path);

} // namespace culens::lsp
