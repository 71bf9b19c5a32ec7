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
  arguments.text("--web-token", "FILE", token_file_,
                 "Ask for the token in this file, not for a new one at each start");
  arguments.texts("--web-name", "NAME", names_, "Also answer to this host name");
}

Result<> WebOption::set_address(const std::string& text) {
  return web::parse_listen_address(text).map(
      [this](const web::ListenAddress& address) { address_ = address; });
}

Result<> WebOption::check() const {
  if (given() || (token_file_.empty() && names_.empty())) return {};
  return fail(ErrorCode::invalid_argument, "--web-token and --web-name need --web");
}

Result<web::ServerConfig> WebOption::server_config() const {
  web::ServerConfig config{.address = address_.value_or(web::ListenAddress{}),
                           .access = {.names = web::own_host_names(),
                                      .how_to_add_name = "start it with --web-name NAME"}};
  config.access.names.insert(config.access.names.end(), names_.begin(), names_.end());
  if (!token_file_.empty()) {
    const auto token = web::read_token(token_file_);
    if (!token) return fail(token.error());
    config.access.token = *token;
  }
  return config;
}

Result<std::unique_ptr<web::LiveSite>> WebOption::start(node::Hub& hub, node::Watch* watch) const {
  if (!given()) return nullptr;
  return say_where_listening(server_config().and_then([&](web::ServerConfig config) {
    return web::LiveSite::start(hub, std::move(config), watch);
  }));
}

Result<std::unique_ptr<web::Server>> WebOption::serve(web::Routes routes) const {
  return say_where_listening(server_config().and_then([&](web::ServerConfig config) {
    return web::Server::start(std::move(config), std::move(routes));
  }));
}

}  // namespace mavloom::app
