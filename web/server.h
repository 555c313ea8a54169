#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace culens::web {

class Site;

struct ServerLimits {
  std::uint32_t header_bytes = 16 << 10; ///< With the request line.
  std::uint32_t body_bytes = 4 << 10;
  std::size_t connections = 256;
  double idle_seconds = 30; ///< To send a whole request, or to take a whole answer.
};

/// HTTP/1.1 on one address. One thread does all reading and writing; pools of others work out the answers.
class Server {
public:
  /// Listens at once. Port 0 is any free one. Throws, with the remedy, if it cannot.
  Server(const std::string& host, int port, ServerLimits limits);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] bool isLoopback() const;
  /// `http://HOST:PORT`, with the machine's name where it listens on all addresses.
  [[nodiscard]] std::string origin() const;

  /// Returns after SIGINT or SIGTERM, once the answers under way are sent.
  void run(Site& site);

private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

} // namespace culens::web
