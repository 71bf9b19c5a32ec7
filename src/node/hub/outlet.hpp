#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "node/hub/transmitter.hpp"
#include "node/shaping/rate_gate.hpp"

namespace mavloom::node {

class Outlet;
class Shaper;

/// Hears of every outlet of a hub. It must not send from these calls.
class OutletWatcher {
 public:
  virtual void on_outlet_added(Outlet& outlet) = 0;
  virtual void on_outlet_removed(Outlet& outlet) = 0;

 protected:
  ~OutletWatcher() = default;
};

/// The way out to one peer, which routes lead to. That of a serial port or a TCP destination stays
/// while the link is down. It shapes what it sends if the link has a budget, or pushes back.
class Outlet final : public route::Output {
 public:
  Outlet(LinkContext& link, std::string label);
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  ~Outlet() override;

  route::Port& port() const { return port_; }
  LinkContext& link() const { return link_; }
  link::Peer* peer() const { return transmitter_.peer(); }

  /// Null when the peer has gone. Nothing that waited for it may reach the next.
  void connect(link::Peer* peer);

  route::OptionalDrop deliver(wire::Frame frame, const route::Link& origin, Instant now) override;
  /// Sends a frame of our own that no component sent, and accounts for it.
  void originate(wire::Frame frame);
  /// The step after the shaper.
  route::OptionalDrop emit(wire::Frame frame, Provenance provenance, Instant now);

  /// A valid frame has come from the peer.
  void hear(wire::Frame frame, Instant now);
  /// The peer no longer pushes back.
  void on_drained();
  void on_unsent(std::size_t frames) { transmitter_.book_unsent(frames); }

  bool is_behind() const;

  /// Begins shaping, if it has not. The shaper stays for as long as it has a feed.
  Shaper& shaper();
  std::optional<ShapingStatistics> shaping_statistics() const;

  /// Makes it look at each frame, as for a client whose rates are arbitrated.
  void inspect_frames() { has_rules_ = true; }
  /// Applies the limits of a low or high-latency mode to the link.
  void set_bandwidth(schedule::LinkMode::Bandwidth bandwidth);
  /// Whether the link's mode and filters let this message out.
  bool carries(wire::MessageId id) const;

 private:
  void watch_pushback(Instant now);
  route::OptionalDrop apply_rules(wire::Frame frame, const route::Link& origin, Instant now);
  route::OptionalDrop pass_on(wire::Frame frame, Provenance provenance, Instant now);
  bool follows_radio() const;
  void hear_radio(wire::Frame frame, Instant now);

  LinkContext& link_;
  route::Port& port_;
  Transmitter transmitter_;
  bool has_rules_;
  bool is_high_latency_ = false;
  bool has_heard_ardupilot_ = false;
  bool has_heard_other_autopilot_ = false;
  Instant last_watch_;
  Instant refusing_since_ = never;
  std::unique_ptr<Shaper> shaper_;
  RateGate caps_;
  std::map<wire::Address, std::uint8_t> sequences_;
};

}  // namespace mavloom::node
