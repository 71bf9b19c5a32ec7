#pragma once

#include <memory>
#include <string>

#include "app/cli/command.hpp"
#include "mavloom/web/configured_site.hpp"
#include "mavloom/web/server.hpp"

namespace mavloom::app {

/// `--web [HOST:]PORT` and its companions, as every command that serves a page takes them.
class WebOption {
 public:
  void declare(Arguments& arguments);

  /// Takes the value of `--web`.
  Result<> set_address(const std::string& text);

  bool given() const { return !keys_.address.empty(); }

  /// For a command that serves nothing without `--web`: fails if only its companions were given.
  Result<> check() const;

  /// Overrides a configuration file's address and token, and adds to its names.
  void apply_to(node::WebKeys& keys) const;

  /// Serves the hub's links until the result is destroyed. The result is null without `--web`.
  /// Without a `watch` of the caller's, links are monitored only while somebody looks.
  Result<std::unique_ptr<web::LiveSite>> start(node::Hub& hub, node::Watch* watch = nullptr) const;

  /// Serves any routes, and says where on standard error. Without `--web` it takes a free loopback
  /// port.
  Result<std::unique_ptr<web::Server>> serve(web::Routes routes) const;

 private:
  node::WebKeys keys_;
};

}  // namespace mavloom::app
