#include "web/site.h"

#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"
#include "web/assets.h"

#include <algorithm>
#include <cstdlib>

#define ZLIB_CONST
#include <zlib.h>

namespace culens::web {
namespace {

constexpr std::size_t smallest_compressed_bytes = 1024;
constexpr std::size_t compressed_bytes_kept = std::size_t{32} << 20;
constexpr std::array page_names{"kernels", "build", "compare", "history"};

/// `style_source` is what the code views need to add their styles.
Response respond(std::string body, std::string_view type, std::string_view caching,
                 std::string_view style_source = "") {
  return {
      HttpStatus::ok,
      std::move(body),
      {{"Content-Type", std::string(type)},
       {"Cache-Control", std::string(caching)},
       {"Content-Security-Policy",
        fmt::format(
            "default-src 'none'; script-src 'self'; style-src 'self'{}; img-src 'self' data:; font-src 'self'; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            style_source)},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"}}};
}

const Asset& assetNamed(std::string_view name) {
  const auto found = std::ranges::find(embeddedAssets(), name, &Asset::name);
  if (found == embeddedAssets().end())
    throw HttpError(HttpStatus::not_found, "there is no such file; if culens was upgraded, load the page again");
  return *found;
}

bool isPage(const Url& url) {
  const std::vector<std::string>& path = url.segments;
  return path.empty() || (path.size() == 1 && std::ranges::count(page_names, path[0]) > 0) ||
         (path.size() == 2 && path[0] == "kernels");
}

/// All pages are one file, which reads the address itself.
Response page() {
  const Asset& index = assetNamed("index.html");
  const std::string nonce = randomSecret();
  return respond(replaceAll(index.bytes, "@NONCE@", nonce), index.type, "no-store",
                 fmt::format(" 'nonce-{}'", nonce));
}

/// Moves the token from the address, where it would be copied along with links, to a cookie.
Response withoutTokenInAddress(const Request& request, const std::string& token) {
  const std::string_view target = request.target;
  const std::size_t mark = target.find('?');
  std::string location =
      "/" + std::string(target.substr(0, mark).substr(std::min(target.find_first_not_of('/'), mark)));
  char separator = '?';
  for (const std::string_view pair : split(target.substr(mark + 1), '&'))
    if (!Url("/?" + std::string(pair)).parameters.contains("token"))
      location.append(1, std::exchange(separator, '&')).append(pair);
  Response response = respond("", "text/plain", "no-store");
  response.status = HttpStatus::see_other;
  response.headers["Location"] = location;
  response.headers["Set-Cookie"] = tokenCookie(request, token);
  return response;
}

bool acceptsGzip(const Request& request) {
  const std::string accepted = replaceAll(lowercase(request.header("accept-encoding")), " ", "");
  return std::ranges::any_of(split(accepted, ','), [](std::string_view coding) {
    return coding == "gzip" ||
           (consumePrefix(coding, "gzip;q=") && std::strtod(std::string(coding).c_str(), nullptr) > 0);
  });
}

std::string gzip(std::string_view bytes) {
  constexpr int with_gzip_header = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return packed.substr(0, stream.total_out);
}

} // namespace

Response errorResponse(HttpStatus status, const std::string& message) {
  Response response = respond(errorJson(status, message), "application/json", "no-store");
  response.status = status;
  if (status == HttpStatus::method_not_allowed)
    response.headers["Allow"] = "GET, HEAD";
  if (status == HttpStatus::unauthorized)
    response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Site::Site(StoreWatcher& store, AccessPolicy policy)
    : policy_(std::move(policy)), api_(store),
      compressed_(compressed_bytes_kept, [](const std::string& bytes) { return bytes.size(); }) {}

bool Site::isSlow(const Request& request) {
  const std::string_view path = std::string_view(request.target).substr(0, request.target.find('?'));
  return path.ends_with("/code") || path.ends_with("/prediction") || contains(request.target, "thorough=true");
}

Response Site::answer(const Request& request) {
  const auto refuse = [&](HttpStatus status, const char* message) {
    Response response = errorResponse(status, message);
    if (contains(request.header("accept"), "text/html")) {
      response.body = fmt::format("culens: {}\n", message);
      response.headers["Content-Type"] = "text/plain; charset=utf-8";
    }
    return response;
  };
  try {
    Response response = route(request);
    encode(request, response);
    return response;
  } catch (const HttpError& failure) {
    return refuse(failure.status(), failure.what());
  } catch (const std::exception& failure) {
    return refuse(HttpStatus::internal_error, failure.what());
  }
}

Response Site::route(const Request& request) {
  const Url url(request.target);
  checkAccess(policy_, request, url);
  if (request.method != "GET" && request.method != "HEAD")
    throw HttpError(HttpStatus::method_not_allowed, "the dashboard is read-only; use GET");
  if (isPage(url))
    return policy_.token && url.text("token") ? withoutTokenInAddress(request, *policy_.token) : page();
  if (url.segments.size() == 2 && url.segments[0] == "assets" && url.segments[1] != "index.html") {
    const Asset& asset = assetNamed(url.segments[1]);
    return respond(std::string(asset.bytes), asset.type,
                   asset.name == "licenses.txt" ? "private, no-cache" : "private, max-age=31536000, immutable");
  }
  if (url.segments[0] == "api")
    return respond(api_.answer(url), "application/json", "private, no-cache");
  throw HttpError(HttpStatus::not_found, "there is no such page; the dashboard starts at /");
}

void Site::encode(const Request& request, Response& response) {
  if (response.headers["Cache-Control"] == "no-store")
    return;
  const Digest digest = digestOf(response.body);
  // Weak, since it stands for the compressed bytes as well.
  response.headers["ETag"] = fmt::format("W/\"{}\"", digest);
  response.headers["Vary"] = "Accept-Encoding";
  if (const std::string_view known = request.header("if-none-match");
      known == "*" || contains(known, '"' + digest + '"')) {
    response.status = HttpStatus::not_modified;
    response.body.clear();
  } else if (response.body.size() >= smallest_compressed_bytes && acceptsGzip(request) &&
             !response.headers["Content-Type"].starts_with("font/")) {
    response.body = *compressed_.get(digest, [&] { return gzip(response.body); });
    response.headers["Content-Encoding"] = "gzip";
  }
}

} // namespace culens::web
