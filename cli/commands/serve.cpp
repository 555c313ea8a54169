#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "cli/output.h"
#include "cli/shared_options.h"
#include "web/server.h"
#include "web/site.h"

namespace culens {
namespace {

constexpr int default_port = 7420;
constexpr std::size_t shortest_token = 16;

OptionalText tokenFromEnvironment() {
  std::string token = environmentValue("CULENS_TOKEN");
  if (token.empty())
    return std::nullopt;
  // So that it can stand in an address and a cookie as it is.
  if (token.size() < shortest_token || !std::ranges::all_of(token, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
      }))
    throw Error("CULENS_TOKEN needs at least {} characters, all of them letters, digits, - or _", shortest_token);
  return token;
}

struct Serve {
  std::string host = "127.0.0.1";
  Figure port;
  std::vector<std::string> allowed_hosts;
  Figure connections;
  std::optional<double> idle_seconds;
  StoreOption store;

  void declare(Options& options) {
    options.text({"--host", "ADDRESS", "Where to listen; by default 127.0.0.1. Any but loopback requires a token"},
                 host);
    options.integer({"--port", "N", fmt::format("By default {}; 0 takes any free port", default_port)}, 0,
                    UINT16_MAX, port);
    options.texts({"--allow-host", "NAME", "Another name to answer to, such as a proxy's"}, allowed_hosts);
    options.integer({"--max-connections", "N", fmt::format("By default {}", web::ServerLimits().connections)}, 1,
                    UINT16_MAX, connections);
    options.seconds({"--idle-timeout", "SECONDS",
                     fmt::format("Close a connection that is silent or slow for so long; by default {}",
                                 web::ServerLimits().idle_seconds)},
                    idle_seconds);
    store.declare(options);
  }

  ExitCode run() {
    StoreWatcher live(fs::current_path(), store.database);
    const std::shared_ptr<const RunCatalog> catalog = live.catalog();

    web::ServerLimits limits;
    limits.connections = static_cast<std::size_t>(connections.value_or(limits.connections));
    limits.idle_seconds = idle_seconds.value_or(limits.idle_seconds);
    web::AccessPolicy policy{.host_names = allowed_hosts, .token = tokenFromEnvironment()};
    web::Server server(host, static_cast<int>(port.value_or(default_port)), limits);
    policy.host_names.push_back(host);
    policy.loopback_only = server.isLoopback();
    if (!policy.loopback_only) {
      policy.host_names.push_back(hostName());
      policy.token = policy.token.value_or(web::randomSecret());
    }
    web::Site site(live, policy);

    tell(catalog->runs.empty()
             ? fmt::format("{} holds no run yet; the dashboard shows the first as `culens analyze` records it",
                           catalog->database.string())
             : fmt::format("showing {} of {}; Ctrl-C stops", counted(std::ssize(catalog->runs), "run"),
                           catalog->database.string()));
    Output().write(fmt::format("{}/{}\n", server.origin(), policy.token ? "?token=" + *policy.token : ""));
    server.run(site);
    return ExitCode::done;
  }
};

const Subcommand<Serve> serve_command("serve", "Open the stored runs in the browser");

} // namespace
} // namespace culens
