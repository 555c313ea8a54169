#pragma once

#include "web/access.h"
#include "web/api.h"

namespace culens::web {

/// Answers requests: the pages, their embedded files and the API. Several threads may use it at once.
class Site {
public:
  Site(StoreWatcher& store, AccessPolicy policy);

  /// Never throws.
  [[nodiscard]] Response answer(const Request& request);
  /// Whether the answer may have to wait for nvdisasm.
  [[nodiscard]] static bool isSlow(const Request& request);

private:
  [[nodiscard]] Response route(const Request& request);
  void encode(const Request& request, Response& response);

  AccessPolicy policy_;
  Api api_;
  Memo<std::string> compressed_;
};

/// With the headers that every answer has.
[[nodiscard]] Response errorResponse(HttpStatus status, const std::string& message);

} // namespace culens::web
