#include "app/cli/web_option.hpp"

#include <utility>

#include "app/cli/console.hpp"

namespace mavloom::app {
namespace {

template <class Listening>
Result<std::unique_ptr<Listening>> say_where_listening(Result<std::unique_ptr<Listening>> started) {
  if (!started) return fail(started.error().within("web"));
  say("web: listening on " + (*started)->url());
  return started;
}

}  // namespace

void WebOption::declare(Arguments& arguments) {
  arguments.custom("--web", "[HOST:]PORT",
                   "Serve a page and its JSON, read-only. Beyond loopback it needs a token",
                   [this](const std::string& text) { return set_address(text); });
  arguments.text("--web-token", "FILE", keys_.token_file,
                 "Ask for the token in this file, not for a new one at each start");
  arguments.texts("--web-name", "NAME", keys_.names, "Also answer to this host name");
}

Result<> WebOption::set_address(const std::string& text) {
  return web::parse_listen_address(text).map(
      [&](const web::ListenAddress& /*valid*/) { keys_.address = text; });
}

Result<> WebOption::check() const {
  if (given() || (keys_.token_file.empty() && keys_.names.empty())) return {};
  return fail(ErrorCode::invalid_argument, "--web-token and --web-name need --web");
}

void WebOption::apply_to(node::WebKeys& keys) const {
  if (given()) {
    keys.address = keys_.address;
    keys.place.clear();
  }
  if (!keys_.token_file.empty()) keys.token_file = keys_.token_file;
  keys.names.insert(keys.names.end(), keys_.names.begin(), keys_.names.end());
}

Result<std::unique_ptr<web::LiveSite>> WebOption::start(node::Hub& hub, node::Watch* watch) const {
  if (!given()) return nullptr;
  return say_where_listening(web::server_config_of(keys_).and_then([&](web::ServerConfig config) {
    return web::LiveSite::start(hub, std::move(config), watch);
  }));
}

Result<std::unique_ptr<web::Server>> WebOption::serve(web::Routes routes) const {
  return say_where_listening(web::server_config_of(keys_).and_then([&](web::ServerConfig config) {
    return web::Server::start(std::move(config), std::move(routes));
  }));
}

}  // namespace mavloom::app
