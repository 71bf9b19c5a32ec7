#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::autopilot {

/// A VTOL counts as a plane, and a boat as a rover.
enum class VehicleKind : std::uint8_t { multicopter, helicopter, plane, rover, submarine, unknown };

struct Airframe {
  static constexpr int uncounted = -1;

  VehicleKind kind = VehicleKind::unknown;
  /// How many like motors share the lift: 0 where they do not, as on a tricopter.
  int motors = 0;
};

/// PX4 is one program for every airframe. The others are ArduPilot's programs, each of which
/// numbers its modes in its own way.
enum class Firmware : std::uint8_t { unknown, px4, copter, plane, rover, sub, tracker, blimp };

/// The firmware that a heartbeat suggests. It is unknown for ArduPilot's two-rotor type, which both
/// a bicopter and a tailsitter claim.
Firmware likely_firmware(const msg::Heartbeat& heartbeat);

/// Whether the heartbeat leaves room for doubt, since a quadplane claims any type that Q_MAV_TYPE
/// gives it. The banner that MAV_CMD_DO_SEND_BANNER asks for settles it.
bool is_firmware_in_doubt(const msg::Heartbeat& heartbeat);

/// `copter` for "ArduCopter V4.5.7 (2a3dc4b7)". Unknown for a text that is no banner.
Firmware firmware_in_banner(std::string_view text);

/// Where there is no banner, the presence of one of these parameters tells.
inline constexpr std::array<std::string_view, 2> identifying_parameters = {"Q_ENABLE",
                                                                           "FRAME_CLASS"};

/// The firmware of a vehicle that sends this heartbeat and has this parameter, or unknown.
Firmware firmware_with_parameter(const msg::Heartbeat& heartbeat, std::string_view name);

/// The same by the messages that a long recording has and lacks, for the two-rotor type alone.
Firmware firmware_with_streams(const msg::Heartbeat& heartbeat,
                               const std::function<bool(std::string_view message)>& has_message);

/// The firmware decides the kind wherever the type disagrees with it.
Airframe airframe_of(Firmware firmware, msg::MavType type);

/// ArduCopter's airframe, by its FRAME_CLASS or by a text such as "Frame: QUAD/X".
std::optional<Airframe> copter_airframe(double frame_class);
std::optional<Airframe> copter_airframe_in_text(std::string_view text);

}  // namespace mavloom::autopilot
