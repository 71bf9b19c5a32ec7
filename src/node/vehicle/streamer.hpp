#pragma once

#include <map>
#include <optional>

#include "node/vehicle/peer_feed.hpp"

namespace mavloom::node {

/// Decides the rate of each of a vehicle's messages on each link, and keeps a feed for each peer.
/// What a station asks for holds for its whole link, as it does on an autopilot.
class Streamer final : PeerOutputWatcher {
 public:
  Streamer(Hub& hub, Topics& topics, ServiceHost& services, StreamMode mode);
  Streamer(const Streamer&) = delete;
  Streamer& operator=(const Streamer&) = delete;
  ~Streamer();

  /// Null for a peer that has gone, or a component of this program.
  PeerFeed* feed(PeerId peer);
  /// The feeds of the links whose mode is of high latency.
  std::vector<PeerFeed*> high_latency_feeds();

  StreamRate rate(const PeerFeed& feed, wire::MessageId id) const;
  void set_default_rate(wire::MessageId id, StreamRate rate);
  void set_rate(LinkId link, wire::MessageId id, std::optional<double> hz);

  void on_topic_changed(wire::MessageId id);

 private:
  void on_output_added(PeerOutput& output) override;
  void on_output_removed(PeerOutput& output) override { feeds_.erase(output.port().serial); }

  const StreamMode& mode_of(const PeerFeed& feed) const;

  Hub& hub_;
  HubCore& core_;
  Topics& topics_;
  ServiceHost& services_;
  StreamMode mode_;
  Instant boot_;
  std::map<LinkId, std::map<wire::MessageId, double>> requested_;
  std::map<PeerId, PeerFeed> feeds_;
};

}  // namespace mavloom::node
