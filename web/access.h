#pragma once

// Who may read the dashboard.

#include "web/http.h"
#include "web/url.h"

namespace culens::web {

struct AccessPolicy {
  bool loopback_only = true;
  std::vector<std::string> host_names; ///< That `Host` may hold, beside `localhost` and addresses.
  OptionalText token;
};

/// Throws an HttpError if the request is for another host, comes from another site's page, or lacks the token.
void checkAccess(const AccessPolicy& policy, const Request& request, const Url& url);

/// The `Set-Cookie` value with which a browser that has shown the token once goes on showing it.
[[nodiscard]] std::string tokenCookie(const Request& request, const std::string& token);

/// 128 random bits, in hexadecimal.
[[nodiscard]] std::string randomSecret();

} // namespace culens::web
