#include "mavloom/web/configured_site.hpp"

#include <utility>

namespace mavloom::web {
namespace {

bool is_same_site(const std::optional<ServerConfig>& a, const std::optional<ServerConfig>& b) {
  if (!a || !b) return !a && !b;
  return a->address.host == b->address.host && a->address.port == b->address.port &&
         a->access.names == b->access.names && a->access.token == b->access.token;
}

}  // namespace

Result<ServerConfig> server_config_of(const node::WebKeys& keys) {
  const bool is_from_file = !keys.place.empty();
  ServerConfig config{.access = {.names = own_host_names(),
                                 .how_to_add_name = is_from_file
                                                        ? "give it WebName = NAME"
                                                        : "start it with --web-name NAME"}};
  config.access.names.insert(config.access.names.end(), keys.names.begin(), keys.names.end());
  if (!keys.address.empty()) {
    const Result<ListenAddress> address = parse_listen_address(keys.address);
    if (!address) {
      return fail(is_from_file ? address.error().within("Web").within(keys.place)
                               : address.error());
    }
    config.address = *address;
  }
  if (!keys.token_file.empty()) {
    const Result<std::string> token = read_token(keys.token_file);
    if (!token) return fail(token.error());
    config.access.token = *token;
  }
  return config;
}

Result<> ConfiguredSite::apply(const node::WebKeys& keys,
                               const std::function<Result<>()>& apply_rest) {
  std::optional<ServerConfig> next;
  if (!keys.address.empty()) {
    Result<ServerConfig> config = server_config_of(keys);
    if (!config) return fail(config.error());
    next = std::move(*config);
  }
  const auto finish = [&] { return apply_rest ? apply_rest() : Result<>(); };
  if (is_same_site(next, wanted_)) return finish();

  std::optional<ServerConfig> served = wanted_;
  if (served) {
    served->address = site_->server().address();
    served->access.token = site_->server().token();
  }
  Result<> applied = serve(next).and_then(finish);
  if (applied) {
    wanted_ = std::move(next);
  } else if (const Result<> restored = serve(served); !restored) {
    wanted_.reset();
    applied.error().message += "; the page is no longer served: " + restored.error().message;
  }
  return applied;
}

// The old server closes first, as the new one may need its port.
Result<> ConfiguredSite::serve(const std::optional<ServerConfig>& config) {
  site_.reset();
  if (!config) return {};
  return LiveSite::start(hub_, *config, watch_)
      .map([this](std::unique_ptr<LiveSite> started) { site_ = std::move(started); })
      .map_error([](const Error& error) { return error.within("web"); });
}

}  // namespace mavloom::web
