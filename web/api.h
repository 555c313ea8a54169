#pragma once

#include "analyzer/stored/store_watcher.h"
#include "web/http.h"
#include "web/url.h"

namespace culens::web {

struct ApiCaches;

/// The routes under /api/v1/, which docs/api.md describes. Several threads may use it at once.
class Api {
public:
  explicit Api(StoreWatcher& store);
  ~Api();
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  /// The JSON text. A fault of the request is thrown as an HttpError.
  [[nodiscard]] std::string answer(const Url& url);

private:
  StoreWatcher& store_;
  std::unique_ptr<ApiCaches> caches_;
};

[[nodiscard]] std::string errorJson(HttpStatus status, const std::string& message);

} // namespace culens::web
