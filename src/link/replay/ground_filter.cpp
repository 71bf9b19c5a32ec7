#include "link/replay/ground_filter.hpp"

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/autopilot/sender.hpp"

namespace mavloom::link {
namespace {

constexpr wire::MessageId heartbeat_id = 0;
constexpr std::size_t type_offset = 4;
constexpr std::size_t autopilot_offset = 5;
constexpr std::uint8_t station_type = 6;
constexpr std::uint8_t no_autopilot = 8;

bool is_heartbeat(wire::Frame frame) {
  return frame.spec() != nullptr && frame.id() == heartbeat_id;
}

bool is_station_heartbeat(wire::Frame frame) {
  return is_heartbeat(frame) && frame.payload_byte(type_offset) == station_type;
}

template <class Map>
typename Map::mapped_type roles_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

}  // namespace

void GroundFilter::learn(wire::Frame frame) {
  if (!is_heartbeat(frame)) return;
  bool Roles::* role = &Roles::autopilot;
  if (frame.payload_byte(autopilot_offset) == no_autopilot) role = &Roles::other;
  if (is_station_heartbeat(frame)) role = &Roles::station;
  components_[frame.source()].*role = true;
  systems_[frame.source().system].*role = true;
}

bool GroundFilter::is_ground_system(std::uint32_t system) const {
  const Roles roles = roles_in(systems_, system);
  return !roles.autopilot && (roles.station || autopilot::is_ground_system(system));
}

bool GroundFilter::withholds(wire::Frame frame) const {
  const Roles sender = roles_in(components_, frame.source());
  if (is_station_heartbeat(frame) || (sender.station && !sender.autopilot) ||
      is_ground_system(frame.source().system)) {
    return true;
  }
  const bool is_from_autopilot = sender.autopilot && !sender.station;
  if (frame.spec() == nullptr) return !is_from_autopilot;
  const std::uint32_t target = frame.target().system;
  if (target != 0 && is_ground_system(target)) return false;
  using autopilot::MessageUse;
  switch (autopilot::use_of(*frame.spec())) {
    case MessageUse::telemetry:
      return false;
    case MessageUse::sensor:
      return !is_from_autopilot;
    case MessageUse::report:
      return !sender.autopilot && !sender.other;
    default:
      return true;
  }
}

}  // namespace mavloom::link
