#include "web/access.h"

#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <array>
#include <random>

#include <arpa/inet.h>

namespace culens::web {
namespace {

/// `Host` without its port, which a tunnel may have changed.
std::string hostNameOf(std::string_view host) {
  return lowercase(host.starts_with('[') ? between(host, "[", "]") : host.substr(0, host.find(':')));
}

/// A page can point a name of its own at this server, and read it as its own. With an address it cannot.
bool isOwnHost(const AccessPolicy& policy, const std::string& name) {
  if (name == "localhost" || std::ranges::count(policy.host_names, name, lowercase) > 0)
    return true;
  std::array<unsigned char, sizeof(in6_addr)> address{};
  if (inet_pton(AF_INET, name.c_str(), address.data()) == 1)
    return !policy.loopback_only || address[0] == IN_LOOPBACKNET;
  return inet_pton(AF_INET6, name.c_str(), address.data()) == 1 && (!policy.loopback_only || name == "::1");
}

/// Browsers share cookies between a host's ports, and each port has a token of its own.
std::string cookieName(const Request& request) {
  return "culens-" + digestOf(request.header("host")).substr(0, 8);
}

bool showsToken(const Request& request, const Url& url, const std::string& token) {
  // Digests are compared, so that the time taken says nothing of the token.
  const auto is_token = [&](std::string_view shown) { return digestOf(shown) == digestOf(token); };
  if (const OptionalText in_address = url.text("token"))
    return is_token(*in_address);
  if (const std::string_view authorization = request.header("authorization");
      lowercase(authorization).starts_with("bearer "))
    return is_token(trim(authorization.substr(authorization.find(' '))));
  return std::ranges::any_of(split(request.header("cookie"), ';'), [&](std::string_view cookie) {
    cookie = trim(cookie);
    return consumePrefix(cookie, cookieName(request) + "=") && is_token(cookie);
  });
}

} // namespace

void checkAccess(const AccessPolicy& policy, const Request& request, const Url& url) {
  const std::string host = lowercase(request.header("host"));
  if (host.empty() || contains(host, ","))
    throw HttpError(HttpStatus::bad_request, "the request needs one Host header");
  if (const std::string name = hostNameOf(host); !isOwnHost(policy, name))
    throw HttpError(
        HttpStatus::forbidden,
        "this dashboard does not answer to the name '{}'; if that is yours, start it with --allow-host", name);
  if (const std::string origin = lowercase(request.header("origin"));
      !origin.empty() && origin != "http://" + host && origin != "https://" + host)
    throw HttpError(HttpStatus::forbidden, "pages of {} may not read this dashboard", origin);
  if (policy.token && !showsToken(request, url, *policy.token))
    throw HttpError(HttpStatus::unauthorized,
                    "this dashboard needs its token; open the address that `culens serve` "
                    "printed, or send `Authorization: Bearer TOKEN`");
}

std::string tokenCookie(const Request& request, const std::string& token) {
  // Lax, so that a link to a page works from a chat or a pull request.
  return fmt::format("{}={}; Path=/; HttpOnly; SameSite=Lax", cookieName(request), token);
}

std::string randomSecret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

} // namespace culens::web
