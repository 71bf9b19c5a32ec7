#pragma once

#include <map>
#include <optional>
#include <vector>

#include "mavloom/node/ground.hpp"

namespace mavloom::node {

/// Remembers who has sent anything at all, and by which peer. Radios and bridges send no heartbeat.
class HeardSenders final : Observer {
 public:
  explicit HeardSenders(Hub& hub) : hub_(hub), observing_(hub.observe(*this)) {}

  /// In the order of their addresses.
  std::vector<HeardSender> all() const;

  /// The channel of the sender itself, or else of its system, or else the only one that there is.
  std::optional<service::Channel> channel_towards(wire::Address target) const;

 private:
  static constexpr std::size_t max_senders = 4096;

  void on_admitted(const Crossing& at, wire::Frame frame) override;

  Hub& hub_;
  std::map<wire::Address, HeardSender> senders_;
  Subscription observing_;
};

}  // namespace mavloom::node
