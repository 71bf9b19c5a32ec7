#include "mavloom/autopilot/mission_item.hpp"

#include <algorithm>
#include <cmath>

#include "mavloom/autopilot/command.hpp"

namespace mavloom::autopilot {

bool MissionItem::operator==(const MissionItem& other) const {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return command == other.command && frame == other.frame && autocontinue == other.autocontinue &&
         std::ranges::equal(params, other.params, same);
}

msg::MavFrame plain_frame(msg::MavFrame frame) {
  using enum msg::MavFrame;
  if (frame == global_int) return global;
  if (frame == global_relative_alt_int) return global_relative_alt;
  return frame == global_terrain_alt_int ? global_terrain_alt : frame;
}

bool has_global_position(const MissionItem& item) {
  return has_position(item.command) && datum_of(item.frame).has_value();
}

}  // namespace mavloom::autopilot
