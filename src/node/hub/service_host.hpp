#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "link/loop.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/service/host.hpp"

namespace mavloom::node {

class HubCore;

inline service::Channel channel_of(PeerId peer) { return service::Channel{peer}; }
inline PeerId peer_of(service::Channel channel) { return static_cast<PeerId>(channel); }

/// Runs services as one component of a `Hub`, which must outlive it. A channel is a peer.
///
/// By itself it pulls bulk frames for as long as the peer's link does not push back. An owner with
/// a scheduler sets `take_offer` and calls `pull`.
class ServiceHost final : service::Driver {
 public:
  ServiceHost(Hub& hub, wire::Address address);

  service::Host& host() { return host_; }
  Component& component() { return component_; }

  /// Changes the component's address. Its services go on.
  void move_to(wire::Address address);

  /// Sees each message that a service sends, before it leaves. It may send.
  std::function<void(const service::Packet&)> on_send;

  /// Sees each frame for this component, before the services do. It may send.
  std::function<void(wire::Frame, const Crossing&)> on_frame;

  /// Is called when there are bulk frames for a peer, or for `any_peer`. Returning true promises to
  /// call `pull` as room allows, until it gives nothing, though not from inside this call.
  std::function<bool(PeerId)> take_offer;
  std::optional<service::Packet> pull(PeerId peer);

 private:
  Instant now() const override { return loop_.now(); }
  WallTime wall_time() const override { return loop_.wall_time(); }
  void send(service::Channel channel, const service::Packet& packet) override;
  void on_offer(service::Channel channel) override;
  void on_reschedule() override { wake_by(now()); }
  bool is_high_latency(service::Channel channel) const override;

  Component attach(wire::Address address);
  void receive(wire::Frame frame, const Crossing& at);
  void wake_by(Instant deadline);
  void on_timer();
  void close_vanished_peers();
  void pump();
  std::size_t room_for(PeerId peer) const;

  Hub& hub_;
  link::Loop& loop_;
  HubCore& core_;
  std::set<PeerId> known_peers_;
  std::set<PeerId> offered_;
  bool peers_changed_ = false;
  std::unique_ptr<link::Timer> timer_;
  std::unique_ptr<link::Timer> pump_timer_;
  Component component_;
  service::Host host_;
};

}  // namespace mavloom::node
