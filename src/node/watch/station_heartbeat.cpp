#include "node/watch/station_heartbeat.hpp"

#include <chrono>

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::node {

StationHeartbeat::StationHeartbeat(Hub& hub, wire::Address address)
    : hub_(hub),
      station_(hub.attach(address, [](wire::Frame, const Crossing&) {})),
      observation_(hub.observe(*this)) {}

void StationHeartbeat::beat_on(LinkId link) {
  const LinkStatistics statistics = hub_.statistics(link).value();
  for (const PeerStatistics& peer : statistics.peers) {
    if (!peer.active) continue;
    station_.send(msg::Heartbeat{.type = msg::MavType::gcs,
                                 .autopilot = msg::MavAutopilot::invalid,
                                 .system_status = msg::MavState::active},
                  peer.id);
  }
}

void StationHeartbeat::on_state(LinkId link, link::State state, std::string_view /*detail*/) {
  beats_.erase(link);
  if (state != link::State::up) return;
  beats_[link] = hub_.loop().every(std::chrono::seconds(1), [this, link] { beat_on(link); });
}

}  // namespace mavloom::node
