// The only file that pays for compiling httplib.
#include <fmt/format.h>
#include <httplib.h>

#include <thread>

#include "base/stop.h"
#include "base/text.h"
#include "ingest/report/routes.h"

namespace filedge::report {
namespace {

constexpr size_t kThreads = 8;

void respond(Routes& routes, const httplib::Request& request, httplib::Response& response) {
  Response answer = routes.answer(
      {request.method, request.get_header_value("Host"), request.path, {request.params.begin(), request.params.end()}});
  // Left alone, 200 lets the library choose 206 for a range.
  if (answer.status != 200) response.status = answer.status;
  if (answer.status == 405) response.set_header("Allow", "GET, HEAD");
  response.set_content(std::move(answer.body), answer.content_type);
}

int bind_port(httplib::Server& server, const Listening& listening) {
  // The library's default would share the port with another server, without a word.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  int port = listening.port;
  if (port == 0) {
    port = server.bind_to_any_port(listening.host);
  } else if (!server.bind_to_port(listening.host, port)) {
    port = -1;
  }
  if (port > 0) return port;
  throw ConfigError(fmt::format("cannot listen on port {} of {}: {}", listening.port, quote(listening.host),
                                errno == EADDRINUSE ? "it is in use. Choose another with --port; 0 takes a free one."
                                : errno == EACCES   ? "only root may. Choose one above 1023 with --port."
                                                    : "--host must be an address of this machine."));
}

}  // namespace

void serve(const Opener& open, const Settings& settings, const Listening& listening,
           const std::function<void(const std::string& url)>& on_ready) {
  Routes routes(open, settings, listening);
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // An idle connection would hold a thread, and the body of a refused request is never read.
  server.set_keep_alive_max_count(1);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Content-Security-Policy", "frame-ancestors 'none'"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    respond(routes, request, response);
    return httplib::Server::HandlerResponse::Handled;
  });

  const int port = bind_port(server, listening);
  const bool is_ipv6 = listening.host.find(':') != std::string::npos;
  on_ready(fmt::format("http://{}:{}/", is_ipv6 ? "[" + listening.host + "]" : listening.host, port));

  const std::jthread stopper([&](const std::stop_token& ended) {
    while (!ended.stop_requested()) {
      if (stop_requested() && server.is_running()) return server.stop();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  });
  if (!server.listen_after_bind()) throw Unavailable("the server can no longer accept connections.");
}

}  // namespace filedge::report
