#include "app/commands/route/router_page.hpp"

#include <fmt/core.h>

#include "mavloom/node/watch.hpp"
#include "mavloom/web/configured_site.hpp"

namespace mavloom::app {
namespace {

class ServedPage final : public RouterPage {
 public:
  ServedPage(node::Hub& hub, const node::WatchOptions& options)
      : watch_(hub, options), site_(hub, &watch_) {}

  Result<> apply(const node::WebKeys& keys, const std::function<Result<>()>& apply_rest) override {
    return site_.apply(keys, apply_rest);
  }

  std::string url() const override { return site_.site() != nullptr ? site_.site()->url() : ""; }

 private:
  node::Watch watch_;
  web::ConfiguredSite site_;
};

Result<std::string> describe_page(const node::WebKeys& keys) {
  return web::server_config_of(keys).map([](const web::ServerConfig& server) {
    return fmt::format("web: {}, port {}", server.address.host, server.address.port);
  });
}

}  // namespace

PageSupport page_support(const std::string& dialect_option) {
  node::WatchOptions options{.max_rows = monitor::max_rows_of_a_fleet};
  options.doctor.option_names.dialect = dialect_option;
  return {describe_page,
          [options](node::Hub& hub) { return std::make_unique<ServedPage>(hub, options); }};
}

}  // namespace mavloom::app
