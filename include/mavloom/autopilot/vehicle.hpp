#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::autopilot {

/// A boat counts as a rover. A VTOL is commanded as a plane, so `airframe_of` never gives `vtol`.
enum class VehicleKind : std::uint8_t {
  multicopter,
  helicopter,
  plane,
  rover,
  submarine,
  vtol,
  unknown
};

struct Airframe {
  static constexpr int uncounted = -1;

  VehicleKind kind = VehicleKind::unknown;
  /// The number of equal motors that share the lift, or `uncounted`. It is 0 where they are not
  /// equal, as on a tricopter.
  int motors = 0;
};

/// PX4 is one program for every airframe. The others are ArduPilot's programs, each of which
/// numbers its modes in its own way.
enum class Firmware : std::uint8_t { unknown, px4, copter, plane, rover, sub, tracker, blimp };

/// The firmware that a heartbeat suggests. It is unknown for ArduPilot's two-rotor type, which both
/// a bicopter and a tailsitter claim.
Firmware likely_firmware(const msg::Heartbeat& heartbeat);

/// Whether `likely_firmware` may be wrong, since a quadplane claims any type that Q_MAV_TYPE gives
/// it. The banner that MAV_CMD_DO_SEND_BANNER asks for settles the question.
bool is_firmware_in_doubt(const msg::Heartbeat& heartbeat);

/// The firmware that a banner names: `copter` for "ArduCopter V4.5.7 (2a3dc4b7)". It is unknown for
/// any other text.
Firmware firmware_in_banner(std::string_view text);

/// Without a banner, the presence of one of these parameters can identify the firmware.
inline constexpr std::array<std::string_view, 2> identifying_parameters = {"Q_ENABLE",
                                                                           "FRAME_CLASS"};

/// The firmware of a vehicle that sends this heartbeat and has this parameter, or unknown.
Firmware firmware_with_parameter(const msg::Heartbeat& heartbeat, std::string_view name);

/// The firmware that is shown by the messages that a long recording has and lacks. It is unknown
/// for all but the two-rotor type.
Firmware firmware_with_streams(const msg::Heartbeat& heartbeat,
                               const std::function<bool(std::string_view message)>& has_message);

/// The airframe of a vehicle. Where the firmware and the type disagree, the firmware decides.
Airframe airframe_of(Firmware firmware, msg::MavType type);

/// ArduCopter's airframe, by its FRAME_CLASS or by a text such as "Frame: QUAD/X".
std::optional<Airframe> copter_airframe(double frame_class);
std::optional<Airframe> copter_airframe_in_text(std::string_view text);

}  // namespace mavloom::autopilot
