#pragma once

#include <set>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/hub.hpp"

namespace mavloom::node {

/// Notices a replay that ends early, as when its log changes, so that a part is not taken for the
/// whole. The hub must outlive it.
class ReplayCheck final : private Observer {
 public:
  explicit ReplayCheck(Hub& hub) : observation_(hub.observe(*this)) {}

  ReplayCheck(const ReplayCheck&) = delete;
  ReplayCheck& operator=(const ReplayCheck&) = delete;

  /// Fails as `changed` if a replay has ended early. The message has the cause.
  Result<> check() const { return outcome_; }

 private:
  void on_link_added(LinkId link, const LinkConfig& config) override {
    if (link::traits_of(config.transport).is_replay) replays_.insert(link);
  }
  void on_link_removed(LinkId link) override { replays_.erase(link); }
  void on_state(LinkId link, link::State state, std::string_view detail) override {
    if (state == link::State::down && replays_.contains(link))
      outcome_ = fail(ErrorCode::changed, std::string(detail));
  }

  std::set<LinkId> replays_;
  Result<> outcome_;
  Subscription observation_;
};

}  // namespace mavloom::node
