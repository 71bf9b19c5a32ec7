#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mavloom/node/hub.hpp"
#include "mavloom/node/router_config.hpp"

namespace mavloom::app {

/// A router's live page, which follows the `Web` keys. Its hub must outlive it.
class RouterPage {
 public:
  virtual ~RouterPage() = default;

  /// As `web::ConfiguredSite::apply`.
  virtual Result<> apply(const node::WebKeys& keys,
                         const std::function<Result<>()>& apply_rest) = 0;

  /// It is empty while nothing is served.
  virtual std::string url() const = 0;
};

/// All that a router needs of the web server, so that a program can be linked without one.
struct PageSupport {
  /// Checks the keys, and says where the page would be served.
  std::function<Result<std::string>(const node::WebKeys&)> describe;
  std::function<std::unique_ptr<RouterPage>(node::Hub&)> attach;
};

/// `dialect_option` is how a dialect is given to the command, for the doctor's advice.
PageSupport page_support(const std::string& dialect_option);

}  // namespace mavloom::app
