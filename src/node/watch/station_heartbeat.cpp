#include "node/watch/station_heartbeat.hpp"

#include <chrono>

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::node {

StationHeartbeat::StationHeartbeat(Hub& hub, wire::Address address)
    : hub_(hub),
      station_(hub.attach(address, [](wire::Frame, const Crossing&) {})),
      observation_(hub.observe(*this)) {
  beat_from_now();
}

void StationHeartbeat::beat_from_now() {
  // Not at once, as an observer must not send.
  beats_ = {};
  first_beat_ = hub_.loop().after(Duration::zero(), [this] {
    beats_ = hub_.loop().every(std::chrono::seconds(1), [this] {
      station_.send(msg::Heartbeat{.type = msg::MavType::gcs,
                                   .autopilot = msg::MavAutopilot::invalid,
                                   .system_status = msg::MavState::active});
    });
  });
}

void StationHeartbeat::on_state(LinkId /*link*/, link::State state, std::string_view /*detail*/) {
  if (state == link::State::up) beat_from_now();
}

}  // namespace mavloom::node
