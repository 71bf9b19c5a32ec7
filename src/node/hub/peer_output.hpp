#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/autopilot/high_latency.hpp"
#include "node/hub/transmitter.hpp"
#include "node/shaping/rate_gate.hpp"

namespace mavloom::node {

class PeerOutput;
class Shaper;

/// Is told when a hub adds or removes an output. It must not send from these calls.
class PeerOutputWatcher {
 public:
  virtual void on_output_added(PeerOutput& output) = 0;
  virtual void on_output_removed(PeerOutput& output) = 0;

 protected:
  ~PeerOutputWatcher() = default;
};

/// Handles what is sent to one peer; routes lead here. The output of a serial port or a TCP
/// destination stays while the link is down.
///
/// A frame passes up to three steps, and by default only the last:
/// 1. The link's rules: the high-latency filter, rate arbitration and caps.
/// 2. The `Shaper`, which exists while the link has a budget, a radio that reports or a vehicle's
///    streams, or has lately pushed back.
/// 3. The `Transmitter`, which signs the frame and queues it.
class PeerOutput final : public route::Output {
 public:
  PeerOutput(LinkContext& link, std::string label);
  PeerOutput(const PeerOutput&) = delete;
  PeerOutput& operator=(const PeerOutput&) = delete;
  ~PeerOutput() override;

  route::Port& port() const { return port_; }
  LinkContext& link() const { return link_; }
  link::Peer* peer() const { return transmitter_.peer(); }

  /// Sets the peer, or null when it has gone. Frames that waited for it are then dropped, so that
  /// they do not reach the next.
  void connect(link::Peer* peer);

  route::OptionalDrop deliver(wire::Frame frame, const route::Link& origin, Instant now) override;
  /// Sends a frame of our own that no component sent, and accounts for it.
  void originate(wire::Frame frame);
  /// Sends a frame that needs no shaping or has passed the shaper, renumbering it if the link asks.
  route::OptionalDrop emit(wire::Frame frame, Provenance provenance, Instant now);

  /// A valid frame has come from the peer.
  void hear(wire::Frame frame, Instant now);
  /// The peer no longer pushes back.
  void on_drained();
  void on_unsent(std::size_t frames) { transmitter_.count_unsent(frames); }

  bool is_behind() const;

  /// The shaper, which is made if there is none. It stays for as long as it has a feed.
  Shaper& shaper();
  std::optional<ShapingStatistics> shaping_statistics() const;

  /// Applies the rules to each frame from now on, as a client whose rates are arbitrated needs.
  void inspect_frames() { has_rules_ = true; }
  /// Applies the limits of a low or high-latency mode to the link.
  void set_bandwidth(schedule::LinkMode::Bandwidth bandwidth);
  /// Whether each message to this peer is paid for, by the link's options or by what the peer
  /// sends.
  bool is_high_latency() const;
  /// Whether the link's mode and filters let this message out.
  bool carries(wire::MessageId id) const;

 private:
  void watch_pushback(Instant now);
  route::OptionalDrop apply_rules(wire::Frame frame, const route::Link& origin, Instant now);
  route::OptionalDrop pass_on(wire::Frame frame, Provenance provenance, Instant now);
  bool follows_radio() const;
  void hear_radio(wire::Frame frame, Instant now);
  void hear_high_latency_report(Instant now);

  LinkContext& link_;
  route::Port& port_;
  Transmitter transmitter_;
  bool has_rules_;
  bool has_high_latency_mode_ = false;
  bool has_told_of_high_latency_ = false;
  bool has_heard_ardupilot_ = false;
  bool has_heard_other_autopilot_ = false;
  autopilot::HighLatencyDetector latency_;
  Instant last_watch_;
  Instant refusing_since_ = never;
  std::unique_ptr<Shaper> shaper_;
  RateGate caps_;
  std::map<wire::Address, std::uint8_t> sequences_;
};

}  // namespace mavloom::node
