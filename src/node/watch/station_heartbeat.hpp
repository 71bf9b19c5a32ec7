#pragma once

#include <map>

#include "mavloom/node/hub.hpp"

namespace mavloom::node {

/// A ground station's heartbeat on every link of a `Hub`: as soon as a link is up, and then each
/// second, until this is destroyed. It sends nothing else.
class StationHeartbeat : private Observer {
 public:
  StationHeartbeat(Hub& hub, wire::Address address);

 private:
  void beat_on(LinkId link);
  void on_link_removed(LinkId link) override { beats_.erase(link); }
  void on_state(LinkId link, link::State state, std::string_view detail) override;

  Hub& hub_;
  Component station_;
  std::map<LinkId, Subscription> beats_;  ///< Of the links that are up.
  Subscription observation_;
};

}  // namespace mavloom::node
