#pragma once

#include <span>

#include "mavloom/messages/enums/mav_result.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/wire/frame.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// A command as it arrived, and what it acts on.
struct ReceivedCommand {
  Autopilot& autopilot;
  Events& events;
  const service::Command& command;
  wire::Address sender;
};

struct CommandRule {
  msg::MavCmd id;
  msg::MavResult (*obey)(const ReceivedCommand&);
};

/// The handlers read, refuse and answer commands as that autopilot does, quirks included.
std::span<const CommandRule> ardupilot_commands();
std::span<const CommandRule> px4_commands();

/// As the second parameter of COMPONENT_ARM_DISARM, this forces the change.
inline constexpr double force_code = 21196;
inline constexpr double top_speed = 20;

/// The mode that a DO_SET_MODE asks for. If that is not simulated, the autopilot says so and the
/// result is empty.
std::optional<Mode> mode_asked_for(const ReceivedCommand& received);

inline Place place_in(const service::Command& command) {
  return {command.params[4], command.params[5], command.params[6]};
}

inline bool is_on_earth(const Place& place) {
  return std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 180 &&
         std::isfinite(place.altitude);
}

/// The lowest bit of a value that holds flags.
inline bool has_first_flag(double flags) { return std::fmod(std::floor(flags), 2) == 1; }

}  // namespace mavloom::sim
