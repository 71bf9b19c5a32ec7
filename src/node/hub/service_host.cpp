#include "node/hub/service_host.hpp"

#include <algorithm>

#include "mavloom/link/scheme_traits.hpp"
#include "node/hub/peer_output.hpp"
#include "node/internals.hpp"

namespace mavloom::node {
namespace {

// UDP never pushes back, so a turn is kept well within what a receiver's socket holds.
constexpr std::size_t bulk_frames_per_turn = 16;
constexpr Duration bulk_turn = std::chrono::milliseconds(1);
constexpr Duration wait_for_room = std::chrono::milliseconds(4);
constexpr std::size_t unlimited_room = SIZE_MAX;

// Bulk frames may fill only part of a serial driver. It takes seconds' worth before it refuses, and
// replies would wait behind that.
std::size_t bulk_room_of(const PeerOutput& output) {
  constexpr std::size_t serial_backlog_bytes = 768;
  if (output.peer() == nullptr || output.is_behind()) return 0;
  if (!link::traits_of(output.link().config.transport).is_serial) return unlimited_room;
  return serial_backlog_bytes - std::min(output.peer()->driver_bytes(), serial_backlog_bytes);
}

}  // namespace

ServiceHost::ServiceHost(Hub& hub, wire::Address address)
    : hub_(hub),
      loop_(Internals::driver(hub.loop())),
      core_(Internals::core(hub)),
      timer_(loop_.make_timer([this] { on_timer(); })),
      pump_timer_(loop_.make_timer([this] { pump(); })),
      component_(attach(address)),
      host_(address, *this) {}

Component ServiceHost::attach(wire::Address address) {
  return hub_.attach(address,
                     [this](wire::Frame frame, const Crossing& at) { receive(frame, at); });
}

void ServiceHost::move_to(wire::Address address) {
  component_ = attach(address);
  host_.set_address(address);
}

std::optional<service::Packet> ServiceHost::pull(PeerId peer) {
  std::optional<service::Packet> packet = host_.pull(channel_of(peer));
  wake_by(host_.deadline());
  return packet;
}

void ServiceHost::send(service::Channel channel, const service::Packet& packet) {
  if (on_send) on_send(packet);
  const PeerId peer = peer_of(channel);
  if (component_.send(packet.spec(), packet.payload(), peer) && core_.outputs().contains(peer))
    return;
  if (!known_peers_.contains(peer)) return;
  peers_changed_ = true;
  wake_by(now());
}

void ServiceHost::on_offer(service::Channel channel) {
  if (take_offer && take_offer(peer_of(channel))) return;
  offered_.insert(peer_of(channel));
  if (pump_timer_->deadline() == never) pump_timer_->set(now());
}

bool ServiceHost::is_high_latency(service::Channel channel) const {
  const auto output = core_.outputs().find(peer_of(channel));
  return output != core_.outputs().end() && output->second->is_high_latency();
}

void ServiceHost::receive(wire::Frame frame, const Crossing& at) {
  // A new peer is often a station that has just reconnected, so transfers to peers that have gone
  // are closed first.
  if (at.peer != any_peer && known_peers_.insert(at.peer).second) close_vanished_peers();
  if (on_frame) on_frame(frame, at);
  host_.receive(frame, channel_of(at.peer));
  wake_by(host_.deadline());
}

void ServiceHost::wake_by(Instant deadline) {
  if (deadline < timer_->deadline()) timer_->set(deadline);
}

void ServiceHost::on_timer() {
  if (std::exchange(peers_changed_, false)) close_vanished_peers();
  host_.on_deadline();
  timer_->set(peers_changed_ ? now() : host_.deadline());
}

void ServiceHost::close_vanished_peers() {
  for (auto peer = known_peers_.begin(); peer != known_peers_.end();) {
    if (core_.outputs().contains(*peer)) {
      ++peer;
      continue;
    }
    const PeerId gone = *peer;
    peer = known_peers_.erase(peer);
    offered_.erase(gone);
    host_.close(channel_of(gone));
  }
}

std::size_t ServiceHost::room_for(PeerId peer) const {
  const auto& outputs = core_.outputs();
  if (const auto found = outputs.find(peer); found != outputs.end()) {
    return bulk_room_of(*found->second);
  }
  // Bulk frames for all peers follow the link with the most room, so that a stuck link holds up no
  // other.
  std::optional<std::size_t> best;
  for (const auto& [id, output] : outputs) {
    if (output->peer() != nullptr) best = std::max(best.value_or(0), bulk_room_of(*output));
  }
  return best.value_or(unlimited_room);
}

void ServiceHost::pump() {
  close_vanished_peers();
  bool has_sent = false;
  for (const PeerId peer : std::set(offered_)) {
    const std::size_t room = room_for(peer);
    for (std::size_t i = 0, bytes = 0; i < bulk_frames_per_turn && bytes < room; ++i) {
      const std::optional<service::Packet> packet = pull(peer);
      if (!packet) {
        offered_.erase(peer);
        break;
      }
      send(channel_of(peer), *packet);
      bytes += wire::v2_header_size + packet->payload().size() + wire::checksum_size;
      has_sent = true;
    }
  }
  pump_timer_->set(offered_.empty() ? never : now() + (has_sent ? bulk_turn : wait_for_room));
}

}  // namespace mavloom::node
