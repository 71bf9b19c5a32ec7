#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/enums/mav_sys_status_sensor.hpp"

namespace mavloom::autopilot {

enum class Calibration : std::uint8_t { gyro, level, accelerometer, compass, barometer, airspeed };

inline constexpr std::array all_calibrations = {Calibration::gyro,          Calibration::level,
                                                Calibration::accelerometer, Calibration::compass,
                                                Calibration::barometer,     Calibration::airspeed};

/// The enumerator as it is spelt.
std::string_view to_string(Calibration calibration);

/// How one autopilot runs one calibration.
struct CalibrationMethod {
  enum class Dialogue : std::uint8_t {
    ack,              ///< It acks the command when it has finished.
    positions,        ///< It asks for each position with MAV_CMD_ACCELCAL_VEHICLE_POS.
    compass_reports,  ///< It sends MAG_CAL_PROGRESS, and then MAG_CAL_REPORT.
    texts,            ///< It sends "[cal]" texts, but only while it hears a ground station.
  };

  Dialogue dialogue{};
  Command start;
  /// It is empty if the autopilot has no command that cancels this calibration.
  std::optional<Command> cancel;
  /// What the person at the vehicle must do.
  std::string_view instruction;
  /// The parameters that hold the first sensor's result.
  std::vector<std::string> parameters;
  /// Whether it changes them even if it then fails, so that new values alone prove nothing.
  bool stores_on_failure = false;
  /// A stored value beyond this is likely to be a mistake, though the autopilot takes it.
  std::optional<double> largest_usual_value;
  /// The start of a text that reports success, for a sensor that may measure the same value twice.
  std::string_view success_text;
  /// The bit of SYS_STATUS that shows the sensor, if the autopilot would accept the command without
  /// having one.
  std::optional<msg::MavSysStatusSensor> sensor;
  /// How often it may be run if its result is lost. It is 1 if a person must handle the vehicle.
  int most_runs = 1;
  /// Whether the autopilot refuses to arm afterwards, until it is rebooted.
  bool needs_reboot = false;
};

/// It is empty for an autopilot other than ArduPilot and PX4.
std::optional<CalibrationMethod> calibration_method(Family family, Calibration calibration);

/// ArduPilot numbers an accelerometer's positions from 1 to this.
inline constexpr int last_accelerometer_position = 6;
/// In place of a position, these say how the calibration ended.
inline constexpr int accelerometer_success = 16777215;
inline constexpr int accelerometer_failure = 16777216;

/// Such as "on its left side". `position` is from 1 to `last_accelerometer_position`.
std::string_view accelerometer_position_name(int position);

/// What one of PX4's "[cal]" texts says.
struct CalibrationText {
  enum class Kind : std::uint8_t { started, progress, instruction, done, failed, cancelled };

  Kind kind{};
  /// An instruction in plain words, or the reason of a failure if there is one.
  std::string words;
  unsigned percent = 0;
};

/// It is empty for any other text, and for the start or the success of another calibration.
std::optional<CalibrationText> read_calibration_text(Calibration calibration,
                                                     std::string_view text);

/// PX4 does nothing about a lost station if the first parameter is 0, and else acts after the
/// seconds in the second.
inline constexpr std::string_view px4_station_failsafe_action = "NAV_DLL_ACT";
inline constexpr std::string_view px4_station_failsafe_delay = "COM_DL_LOSS_T";

}  // namespace mavloom::autopilot
