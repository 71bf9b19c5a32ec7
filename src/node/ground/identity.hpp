#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "mavloom/node/ground.hpp"
#include "node/ground/free_ids.hpp"
#include "node/ground/id_mark.hpp"
#include "node/ground/id_probes.hpp"
#include "node/hub/service_host.hpp"

namespace mavloom::node {

/// Gives a ground program an address that no other program uses, and sends its heartbeat.
///
/// Two programs with one address would take each other's acks for their own. Routers keep the other
/// program's frames from us, but give us the answers to them. So the id is claimed through the
/// vehicle:
/// 1. We send TIMESYNC requests with an `IdMark`, and hold operations meanwhile.
/// 2. Whoever can get our answers gets the echoes. A program that already uses the id objects with
///    probes of its own.
/// 3. On a conflict, a program that chose its own id moves to a free one, unless it is the only one
///    that has used the id. If both have used it, running operations end unconfirmed.
class Identity final : Observer {
 public:
  Identity(Hub& hub, const GroundOptions& options);

  service::Host& host() { return services_.host(); }
  wire::Address heartbeat_address() const;

  /// Operations wait until the claim is over. A second claim with the same vehicle does nothing.
  void claim_with(const service::Peer& vehicle);
  bool is_claiming() const { return probes_.claim_end() != never; }

  bool is_station() const { return options_.is_station; }
  /// See `Ground::pose_as_station`.
  void set_posing(bool is_posing);

 private:
  static constexpr std::size_t remembered_messages = 256;

  void on_state(LinkId link, link::State state, std::string_view detail) override;
  void on_frame(const Crossing& at, wire::Frame frame) override;
  void hear_echo(wire::Frame frame);
  void hear_other(const IdMark& other);
  void note_request(const service::Packet& packet);

  void on_timer();
  void set_timer();
  void move_to_free_id();
  void begin_claim();
  void send_heartbeat();
  void send_probe();

  Hub& hub_;
  link::Loop& loop_;
  GroundOptions options_;
  FreeIds free_ids_;
  IdMark mark_;
  ServiceHost services_;
  /// Sends the heartbeat when that must not come from our own address.
  std::optional<Component> heartbeat_sender_;
  std::optional<service::Peer> vehicle_;
  IdProbes probes_;
  /// Fingerprints of what we sent, to tell a link's echo of it from another program's frame.
  std::array<std::size_t, remembered_messages> sent_{};
  std::size_t sent_count_ = 0;
  Instant next_heartbeat_ = never;
  Instant next_objection_{};
  bool must_move_ = false;
  bool is_posing_ = false;
  std::unique_ptr<link::Timer> timer_;
  Subscription observing_;
};

}  // namespace mavloom::node
