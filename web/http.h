#pragma once

// Requests and responses as plain values, so that only the server needs Beast.

#include "analyzer/support/error.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace culens::web {

enum class HttpStatus : std::uint16_t {
  ok = 200,
  see_other = 303,
  not_modified = 304,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  content_too_large = 413,
  headers_too_large = 431,
  internal_error = 500,
  unavailable = 503
};

class HttpError : public Error {
public:
  template <class... Args>
  HttpError(HttpStatus status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}
  [[nodiscard]] HttpStatus status() const { return status_; }

private:
  HttpStatus status_;
};

struct Request {
  std::string method;
  std::string target;
  std::map<std::string, std::string, std::less<>> headers; ///< By lowercase name. Repeats are joined by commas.

  /// Empty if it was not sent.
  [[nodiscard]] std::string_view header(std::string_view name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? std::string_view(found->second) : "";
  }
};

struct Response {
  HttpStatus status = HttpStatus::ok;
  std::string body;
  std::map<std::string, std::string> headers;
};

} // namespace culens::web
