#pragma once

#include <span>

#include "mavloom/messages/enums/mav_result.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/wire/frame.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// A command as it arrived, and what it acts on.
struct Order {
  Autopilot& autopilot;
  Events& events;
  const service::Command& command;
  wire::Address sender;
};

struct CommandRule {
  msg::MavCmd id;
  msg::MavResult (*obey)(const Order&);
};

/// Each reads, refuses and answers as that autopilot does, whether or not that was meant.
std::span<const CommandRule> ardupilot_commands();
std::span<const CommandRule> px4_commands();

/// In the second value of COMPONENT_ARM_DISARM.
inline constexpr double force_code = 21196;
inline constexpr double top_speed = 20;

/// The mode that a DO_SET_MODE asks for. If it is not simulated, that is said.
std::optional<Mode> mode_asked_for(const Order& order);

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
