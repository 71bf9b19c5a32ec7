#include "mavloom/autopilot/streams.hpp"

#include <algorithm>

namespace mavloom::autopilot {

bool is_streamed_only_by_others(Firmware firmware, std::string_view message) {
  struct OwnStream {
    std::string_view message;
    Firmware firmware;
  };
  static constexpr OwnStream own_streams[] = {
      {"AOA_SSA", Firmware::plane},           {"DEEPSTALL", Firmware::plane},
      {"HYGROMETER_SENSOR", Firmware::plane}, {"RC_CHANNELS_SCALED", Firmware::rover},
      {"WHEEL_DISTANCE", Firmware::rover},    {"WATER_DEPTH", Firmware::rover},
      {"NAMED_VALUE_FLOAT", Firmware::sub}};
  if (firmware == Firmware::tracker &&
      (message == "MISSION_CURRENT" || message == "VFR_HUD" || message == "VIBRATION")) {
    return true;
  }
  const auto* own = std::ranges::find(own_streams, message, &OwnStream::message);
  return own != std::end(own_streams) && own->firmware != firmware;
}

bool reports_missing_stream_as_off(Family family) { return family == Family::px4; }

}  // namespace mavloom::autopilot
