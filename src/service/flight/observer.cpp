#include "service/flight/observer.hpp"

#include <algorithm>
#include <chrono>

#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/mission_item_reached.hpp"
#include "mavloom/messages/sys_status.hpp"

namespace mavloom::service {

const autopilot::Situation& SituationObserver::refresh(Instant now) {
  const std::optional<autopilot::GeoPosition> home_in_flight =
      has_flown ? situation.status.home : std::nullopt;
  situation.status = tracker->status(now);
  // PX4 moves its home to wherever it lands.
  const bool flies =
      situation.status.armed && situation.status.in_air == true && situation.is_moving();
  if (!flies && home_in_flight) situation.status.home = home_in_flight;
  has_flown |= flies;
  situation.time = time_of_position();
  situation.clock = now;
  const auto state = tracker->latest<msg::ExtendedSysState>();
  situation.is_taking_off = state && state->landed_state == msg::MavLandedState::takeoff;
  situation.is_landing = state && state->landed_state == msg::MavLandedState::landing;
  const auto system = tracker->latest<msg::SysStatus>();
  situation.is_beyond_fence =
      system && has(system->onboard_control_sensors_enabled, msg::MavSysStatusSensor::geofence) &&
      !has(system->onboard_control_sensors_health, msg::MavSysStatusSensor::geofence);
  return situation;
}

// A simulator may live faster than we do, and could end a whole mission in the time for which we
// want to see it flying. So what its clock gains on ours counts too.
Instant SituationObserver::time_of_position() {
  const auto global = tracker->latest<msg::GlobalPositionInt>();
  const auto local = tracker->latest<msg::LocalPositionNed>();
  const auto arrival = tracker->last_arrival(global ? msg::GlobalPositionInt::message_spec.id
                                                    : msg::LocalPositionNed::message_spec.id);
  if (!arrival || (!global && !local)) return arrival.value_or(Instant{}) + clock_gain;
  const std::chrono::milliseconds since_boot(global ? global->time_boot_ms : local->time_boot_ms);
  const Duration offset = since_boot - arrival->time_since_epoch();
  if (!first_clock_offset) first_clock_offset = offset;
  clock_gain = std::max(clock_gain, offset - *first_clock_offset);
  return *arrival + clock_gain;
}

void SituationObserver::take(wire::Frame frame) {
  const auto note = [](std::optional<int>& furthest, int item) {
    if (item != UINT16_MAX) furthest = std::max(furthest.value_or(0), item);
  };
  if (const auto current = frame.as<msg::MissionCurrent>()) {
    // A jump leads back, while the return to the first item after a landing does not count.
    const bool has_jumped = situation.status.armed && situation.status.in_air != false &&
                            situation.is_moving() &&
                            current->mission_state == msg::MissionState::active &&
                            current->seq < situation.furthest_item;
    if (has_jumped) situation.furthest_item = situation.furthest_reached = std::nullopt;
    note(situation.furthest_item, current->seq);
  }
  if (const auto reached = frame.as<msg::MissionItemReached>())
    note(situation.furthest_reached, reached->seq);
}

}  // namespace mavloom::service
