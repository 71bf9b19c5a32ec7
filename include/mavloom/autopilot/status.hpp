#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/messages/enums/gps_fix_type.hpp"
#include "mavloom/messages/enums/mav_severity.hpp"
#include "mavloom/messages/enums/mission_state.hpp"
#include "mavloom/wire/address.hpp"

namespace mavloom::autopilot {

enum class EstimatorHealth : std::uint8_t {
  good,
  inconsistent,  ///< A sensor disagrees with the estimate.
  no_position,   ///< It knows the attitude, but not where on Earth the vehicle is.
  no_attitude,
};

struct VehicleText {
  msg::MavSeverity severity{};
  std::string text;  ///< Safe in a terminal.
  double age_s = 0;
};

/// A vehicle at one moment, in the units that the names give. An empty reading is one that the
/// vehicle does not send, has stopped sending, or marks as unknown.
struct VehicleStatus {
  wire::Address source;
  Firmware firmware = Firmware::unknown;
  VehicleKind kind = VehicleKind::unknown;  ///< `vtol` for one that flies on wings and on rotors.

  std::string mode;  ///< Its name, or its number. Empty before the first heartbeat.
  bool armed = false;
  bool shows_arming = false;  ///< Whether `armed` is known. PX4's high-latency reports do not say.
  std::optional<bool> in_air;
  std::optional<bool> on_wings;  ///< For a VTOL. A transition counts as flight on wings.
  bool in_failsafe = false;      ///< Its heartbeat calls its state critical, or worse.

  std::optional<double> latitude_deg;
  std::optional<double> longitude_deg;
  std::optional<double> altitude_m;  ///< Above sea level.
  std::optional<double> height_m;  ///< Above home, or without one above where the estimator began.
  std::optional<GeoPosition> home;

  std::optional<double> north_m_s;
  std::optional<double> east_m_s;
  std::optional<double> climb_m_s;
  std::optional<double> ground_speed_m_s;
  std::optional<double> airspeed_m_s;  ///< Only of a vehicle with wings.

  std::optional<double> roll_rad;
  std::optional<double> pitch_rad;
  std::optional<double> yaw_rad;  ///< Clockwise from north, from -π to π.

  /// These three are of the first battery.
  std::optional<double> battery_v;
  std::optional<double> battery_a;
  std::optional<double> battery_percent;

  /// These three are of the receiver with the better fix.
  std::optional<msg::GpsFixType> gps_fix;
  std::optional<int> satellites;
  std::optional<double> gps_hdop;

  std::optional<EstimatorHealth> estimator;

  /// Items are numbered as the vehicle numbers them, so ArduPilot's first is 1 and PX4's is 0.
  std::optional<int> mission_item;
  std::optional<int> mission_last_item;
  std::optional<msg::MissionState> mission_state;

  double silent_s = 0;  ///< Since its last frame.
  /// It has not been heard for 5 s, or for 4 minutes on a high-latency link. The readings are then
  /// the last ones, and those of health empty.
  bool is_lost = false;
  /// It is heard only by its high-latency reports, which show `failures` in place of a failsafe.
  bool is_high_latency = false;
  std::vector<std::string> failures;  ///< In words such as "GPS" and "battery".
  /// The share of its frames that did not arrive, from 0 to 1, where the link is measured.
  std::optional<double> link_loss;

  std::vector<VehicleText> texts;  ///< Oldest first.

  std::optional<Coordinates> coordinates() const;
  std::optional<double> distance_from_home_m() const;
};

/// These give the words that the JSON uses, such as "multicopter", "no position" and "3D".
std::string_view to_string(VehicleKind kind);
std::string_view to_string(EstimatorHealth health);
std::string_view gps_fix_words(msg::GpsFixType fix);

/// Writes one object, whose keys are the members' names.
void write_json(base::JsonWriter& json, const VehicleStatus& status);

}  // namespace mavloom::autopilot
