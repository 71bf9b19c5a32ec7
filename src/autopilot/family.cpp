#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

Family family_of(msg::MavAutopilot autopilot) {
  if (autopilot == msg::MavAutopilot::ardupilotmega) return Family::ardupilot;
  return autopilot == msg::MavAutopilot::px4 ? Family::px4 : Family::other;
}

}  // namespace mavloom::autopilot
