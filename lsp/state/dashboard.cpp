#include "lsp/state/dashboard.h"

#include "analyzer/support/error.h"
#include "analyzer/support/process.h"

#include <netinet/in.h>
#include <unistd.h>

namespace culens::lsp {
namespace {

class LoopbackSocket {
public:
  explicit LoopbackSocket(int port)
      : address_{.sin_family = AF_INET,
                 .sin_port = htons(static_cast<std::uint16_t>(port)),
                 .sin_addr = {htonl(INADDR_LOOPBACK)}} {}
  ~LoopbackSocket() { close(descriptor_); }
  LoopbackSocket(const LoopbackSocket&) = delete;
  LoopbackSocket& operator=(const LoopbackSocket&) = delete;

  [[nodiscard]] int takeFreePort() {
    socklen_t size = sizeof address_;
    if (bind(descriptor_, address(), size) != 0 || getsockname(descriptor_, address(), &size) != 0)
      throw Error("there is no free port for the dashboard");
    return ntohs(address_.sin_port);
  }
  [[nodiscard]] bool connects() { return connect(descriptor_, address(), sizeof address_) == 0; }

private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  int descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_;
};

} // namespace

void Dashboards::open(const LiveProject& project, const Receiver& receive) {
  std::shared_ptr<Running>& slot = running_[project.database];
  const auto fail = [receive](const std::string& reason) { receive(std::nullopt, reason); };
  if (!slot || slot->stop.requested()) {
    slot = std::make_shared<Running>();
    slot->port = LoopbackSocket(0).takeFreePort();
    const Command serve{{fs::read_symlink("/proc/self/exe"), "serve", "--db", project.database, "--port",
                         std::to_string(slot->port)},
                        project.project.root};
    loop_.start(
        [running = slot, serve]() -> std::function<void()> {
          std::ignore = runProcess(serve, {.cancellation = &running->stop});
          running->stop.request();
          return [] {};
        },
        [running = slot](const std::string&) { running->stop.request(); });
  }
  loop_.start(
      [running = slot, receive]() -> std::function<void()> {
        while (!LoopbackSocket(running->port).connects()) {
          if (running->stop.requested())
            throw Error("the dashboard did not start; `culens serve` says why");
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        return [running, receive] { receive(fmt::format("http://127.0.0.1:{}", running->port), ""); };
      },
      fail);
}

void Dashboards::stopAll() {
  for (const auto& [database, running] : running_)
    if (running)
      running->stop.request();
}

} // namespace culens::lsp
