#pragma once

#include <set>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/node/hub.hpp"

namespace mavloom::app {

/// Notes a replay that ends early because its log has changed, so that the command can fail.
class ReplayFailure final : private node::Observer {
 public:
  explicit ReplayFailure(node::Hub& hub) : observation_(hub.observe(*this)) {}

  Result<> check() const { return outcome_; }

 private:
  void on_link_added(node::LinkId link, const node::LinkConfig& config) override {
    if (config.transport.scheme == link::Scheme::file) replays_.insert(link);
  }
  void on_link_removed(node::LinkId link) override { replays_.erase(link); }
  void on_state(node::LinkId link, link::State state, std::string_view detail) override {
    if (state == link::State::down && replays_.contains(link))
      outcome_ = fail(ErrorCode::io, std::string(detail));
  }

  std::set<node::LinkId> replays_;
  Result<> outcome_;
  node::Subscription observation_;
};

}  // namespace mavloom::app
