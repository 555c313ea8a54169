#include "web/server.h"

#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "web/site.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <csignal>
#include <set>

namespace culens::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds linger_time(1);
constexpr std::chrono::seconds stop_time(3);

class Connection;

/// What the connections share. Only the thread that does the I/O touches it.
struct Hub {
  explicit Hub(ServerLimits server_limits)
      : limits(server_limits), workers(static_cast<std::size_t>(std::clamp(usableCores(), 4, 16))) {}

  asio::io_context io{1};
  ServerLimits limits;
  Site* site = nullptr;
  bool stopping = false;
  std::set<std::shared_ptr<Connection>> connections;
  asio::thread_pool workers;
  asio::thread_pool slow_workers{2};
};

Request plainRequest(const http::request<http::string_body>& message) {
  Request request{std::string(message.method_string()), std::string(message.target())};
  for (const auto& field : message) {
    std::string& value = request.headers[lowercase(std::string(field.name_string()))];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return request;
}

class Connection : public std::enable_shared_from_this<Connection> {
public:
  Connection(Hub& hub, tcp::socket socket) : hub_(hub), socket_(std::move(socket)), timer_(hub.io) {}

  void read() {
    parser_.emplace();
    parser_->header_limit(hub_.limits.header_bytes);
    parser_->body_limit(hub_.limits.body_bytes);
    busy_ = false;
    closeAfter(idleTime());
    http::async_read(socket_, buffer_, *parser_, [self = shared_from_this()](error_code error, std::size_t bytes) {
      self->onRead(error, bytes);
    });
  }

  void refuse(HttpStatus status, const std::string& message) {
    write(errorResponse(status, message), false, false);
  }

  void closeIfIdle() {
    if (!busy_)
      close();
  }

private:
  [[nodiscard]] Clock::duration idleTime() const {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(hub_.limits.idle_seconds));
  }

  void closeAfter(Clock::duration time) {
    timer_.expires_after(time);
    timer_.async_wait([self = shared_from_this()](error_code error) {
      // A timer that has already fired cannot be cancelled, only moved.
      if (!error && self->timer_.expiry() <= Clock::now())
        self->close();
    });
  }

  void close() {
    socket_ = tcp::socket(hub_.io);
    timer_.cancel();
    hub_.connections.erase(shared_from_this());
  }

  void onRead(error_code error, std::size_t bytes) {
    if (!socket_.is_open())
      return;
    // Beast counts the request line and the fields apart when they arrive apart.
    if (error == http::error::header_limit ||
        (!error && !parser_->chunked() && bytes - parser_->get().body().size() > hub_.limits.header_bytes))
      refuse(HttpStatus::headers_too_large,
             fmt::format("the address and headers are over {}", formatBytes(hub_.limits.header_bytes)));
    else if (error == http::error::body_limit || error == http::error::buffer_overflow)
      refuse(HttpStatus::content_too_large,
             fmt::format("the body is over {}, and no route takes one", formatBytes(hub_.limits.body_bytes)));
    else if (!error)
      dispatch();
    else if (error != http::error::end_of_stream &&
             error.category() == make_error_code(http::error::bad_method).category())
      refuse(HttpStatus::bad_request, fmt::format("this is no HTTP/1.1 request ({})", error.message()));
    else
      close();
  }

  void dispatch() {
    busy_ = true;
    timer_.expires_at(Clock::time_point::max());
    Request request = plainRequest(parser_->get());
    asio::thread_pool& pool = Site::isSlow(request) ? hub_.slow_workers : hub_.workers;
    asio::post(pool, [self = shared_from_this(), request = std::move(request), keep_alive = parser_->keep_alive(),
                      work = asio::make_work_guard(hub_.io)]() mutable {
      Hub& hub = self->hub_;
      Response response = hub.site->answer(request);
      asio::post(hub.io, [self = std::move(self), response = std::move(response), head = request.method == "HEAD",
                          keep_alive]() mutable { self->write(std::move(response), head, keep_alive); });
    });
  }

  void write(Response response, bool head_only, bool keep_alive) {
    busy_ = true;
    response_ = {static_cast<http::status>(response.status), 11};
    for (const auto& [name, value] : response.headers)
      response_.set(name, value);
    if (response.status != HttpStatus::not_modified)
      response_.content_length(response.body.size());
    if (!head_only)
      response_.body() = std::move(response.body);
    response_.keep_alive(keep_alive && !hub_.stopping);
    closeAfter(idleTime());
    http::async_write(socket_, response_,
                      [self = shared_from_this()](error_code error, std::size_t) { self->onWritten(error); });
  }

  void onWritten(error_code error) {
    const bool keep_alive = std::exchange(response_, {}).keep_alive();
    if (error || hub_.stopping || !socket_.is_open()) {
      close();
    } else if (keep_alive) {
      read();
    } else {
      // Closing with unread bytes would reset the connection, and the client might never see the answer.
      socket_.shutdown(tcp::socket::shutdown_send, error); // NOLINT(bugprone-unused-return-value)
      busy_ = false;
      closeAfter(linger_time);
      drain();
    }
  }

  void drain() {
    socket_.async_read_some(asio::buffer(unwanted_), [self = shared_from_this()](error_code error, std::size_t) {
      error ? self->close() : self->drain();
    });
  }

  Hub& hub_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  boost::beast::flat_buffer buffer_{std::size_t{2} * (hub_.limits.header_bytes + hub_.limits.body_bytes)};
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  std::array<char, 4096> unwanted_{};
  bool busy_ = false;
};

} // namespace

class Server::Listener {
public:
  Listener(const std::string& host, int port, ServerLimits limits) : hub_(limits) {
    try {
      const tcp::endpoint wanted =
          *tcp::resolver(hub_.io).resolve(host, std::to_string(port), tcp::resolver::numeric_service).begin();
      acceptor_ = tcp::acceptor(hub_.io, wanted);
    } catch (const boost::system::system_error& failure) {
      if (failure.code() == asio::error::address_in_use)
        throw Error("port {} on {} is in use, perhaps by another dashboard; choose another with --port, or --port "
                    "0 for any free one",
                    port, host);
      throw Error("cannot listen on {} port {}: {}; check --host and --port", host, port,
                  failure.code().message());
    }
    endpoint = acceptor_.local_endpoint();
    // One that is ignored, as SIGHUP under nohup, stays so.
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
      if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
        signals_.add(number);
  }

  void run(Site& site) {
    hub_.site = &site;
    signals_.async_wait([this](error_code, int) { hub_.stopping = true; });
    accept();
    while (!hub_.stopping)
      hub_.io.run_one();

    acceptor_.close();
    for (const std::shared_ptr<Connection>& connection : std::set(hub_.connections))
      connection->closeIfIdle();
    hub_.io.run_for(stop_time);
    for (asio::thread_pool* pool : {&hub_.workers, &hub_.slow_workers}) {
      pool->stop();
      pool->join();
    }
  }

  tcp::endpoint endpoint;

private:
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (hub_.stopping)
        return;
      if (error) {
        // Out of descriptors, most likely. Trying again at once would only spin.
        pause_.expires_after(std::chrono::milliseconds(50));
        pause_.async_wait([this](error_code) { accept(); });
        return;
      }
      admit(std::move(socket));
      accept();
    });
  }

  void admit(tcp::socket socket) {
    error_code ignored;
    socket.set_option(tcp::no_delay(true), ignored); // NOLINT(bugprone-unused-return-value)
    const auto connection = std::make_shared<Connection>(hub_, std::move(socket));
    if (hub_.connections.size() >= hub_.limits.connections) {
      connection->refuse(HttpStatus::unavailable,
                         fmt::format("all {} connections are taken; try again shortly, or raise --max-connections",
                                     hub_.limits.connections));
      return;
    }
    hub_.connections.insert(connection);
    connection->read();
  }

  Hub hub_;
  tcp::acceptor acceptor_{hub_.io};
  asio::signal_set signals_{hub_.io};
  asio::steady_timer pause_{hub_.io};
};

Server::Server(const std::string& host, int port, ServerLimits limits)
    : listener_(std::make_unique<Listener>(host, port, limits)) {}

Server::~Server() = default;

bool Server::isLoopback() const { return listener_->endpoint.address().is_loopback(); }

std::string Server::origin() const {
  const asio::ip::address address = listener_->endpoint.address();
  const std::string host = address.is_unspecified() ? hostName()
                           : address.is_v6()        ? "[" + address.to_string() + "]"
                                                    : address.to_string();
  return fmt::format("http://{}:{}", host, listener_->endpoint.port());
}

void Server::run(Site& site) { listener_->run(site); }

} // namespace culens::web
