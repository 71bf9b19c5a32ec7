#include "mavloom/autopilot/calibration.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

using Dialogue = CalibrationMethod::Dialogue;

// MAV_CMD_PREFLIGHT_CALIBRATION has a parameter for each sensor. With all at 0, PX4 cancels.
Command calibration_command(std::size_t parameter, double value) {
  Command command{msg::MavCmd::preflight_calibration};
  command.params.at(parameter - 1) = value;
  return command;
}

CalibrationMethod ardupilot_calibration(Calibration calibration) {
  using enum msg::MavSysStatusSensor;
  CalibrationMethod method{.dialogue = Dialogue::ack};
  switch (calibration) {
    case Calibration::gyro:
      method.start = calibration_command(1, 1);
      method.instruction = "Keep the vehicle still";
      method.parameters = {"INS_GYROFFS_X", "INS_GYROFFS_Y", "INS_GYROFFS_Z"};
      method.sensor = sensor_3d_gyro;
      break;
    case Calibration::level:
      method.start = calibration_command(5, 2);
      method.instruction = "Keep the vehicle still, as it is to sit in level flight";
      method.parameters = {"AHRS_TRIM_X", "AHRS_TRIM_Y"};
      break;
    case Calibration::accelerometer:
      method.dialogue = Dialogue::positions;
      method.start = calibration_command(5, 1);
      method.instruction = "Keep the vehicle still until it asks for the first of six positions";
      method.parameters = {"INS_ACCOFFS_X", "INS_ACCOFFS_Y", "INS_ACCOFFS_Z"};
      method.needs_reboot = true;
      break;
    case Calibration::compass:
      method.dialogue = Dialogue::compass_reports;
      // The third parameter has the result stored. It neither retries nor reboots by itself.
      method.start = {msg::MavCmd::do_start_mag_cal, {0, 0, 1}};
      method.cancel = {msg::MavCmd::do_cancel_mag_cal};
      method.instruction = "Away from metal, point each side of the vehicle down and turn it round";
      method.parameters = {"COMPASS_OFS_X", "COMPASS_OFS_Y", "COMPASS_OFS_Z"};
      method.needs_reboot = true;
      break;
    case Calibration::barometer:
    case Calibration::airspeed: {
      // One command does both.
      const bool is_barometer = calibration == Calibration::barometer;
      method.start = calibration_command(3, 1);
      method.instruction = is_barometer
                               ? "Keep wind off any pitot tube, as its sensor is zeroed too"
                               : "Keep wind off the pitot tube. The barometer is calibrated too";
      method.parameters = {is_barometer ? "BARO1_GND_PRESS" : "ARSPD_OFFSET"};
      method.success_text =
          is_barometer ? "Barometer calibration complete" : "Airspeed 1 calibrated";
      method.sensor = is_barometer ? absolute_pressure : differential_pressure;
      break;
    }
  }
  return method;
}

CalibrationMethod px4_calibration(Calibration calibration) {
  CalibrationMethod method{.dialogue = Dialogue::texts, .cancel = calibration_command(1, 0)};
  constexpr int most_unattended_runs = 4;
  switch (calibration) {
    case Calibration::gyro:
      method.start = calibration_command(1, 1);
      method.instruction = "Keep the vehicle still";
      method.parameters = {"CAL_GYRO0_XOFF", "CAL_GYRO0_YOFF", "CAL_GYRO0_ZOFF"};
      method.most_runs = most_unattended_runs;
      break;
    case Calibration::level:
      method.start = calibration_command(5, 2);
      method.instruction = "Keep the vehicle still, as it is to sit in level flight";
      method.parameters = {"SENS_BOARD_X_OFF", "SENS_BOARD_Y_OFF"};
      // PX4 takes up to 46 degrees, where ArduPilot stops at 10.
      method.largest_usual_value = 10;
      method.most_runs = most_unattended_runs;
      break;
    case Calibration::accelerometer:
      method.start = calibration_command(5, 1);
      method.instruction = "The vehicle notices each of six positions by itself";
      method.parameters = {"CAL_ACC0_XOFF", "CAL_ACC0_YOFF", "CAL_ACC0_ZOFF"};
      break;
    case Calibration::compass:
      method.start = calibration_command(2, 1);
      method.instruction = "Away from metal, hold the vehicle in each position and turn it if told";
      method.parameters = {"CAL_MAG0_XOFF", "CAL_MAG0_YOFF", "CAL_MAG0_ZOFF"};
      break;
    case Calibration::barometer:
      method.start = calibration_command(3, 1);
      method.instruction = "Keep the vehicle still, where its GPS has a fix";
      method.parameters = {"CAL_BARO0_OFF"};
      method.most_runs = most_unattended_runs;
      break;
    case Calibration::airspeed:
      method.start = calibration_command(6, 2);
      method.instruction = "Keep wind off the pitot tube until you are told to blow into it";
      method.parameters = {"SENS_DPRES_OFF"};
      method.stores_on_failure = true;
      break;
  }
  return method;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = base::trim(text.substr(prefix.size()));
  return true;
}

// PX4 names a position by the side that points down, so its "down" is level.
std::string px4_position_in_words(std::string_view side) {
  constexpr std::array<std::string_view, last_accelerometer_position> sides = {
      "down", "left", "right", "front", "back", "up"};
  const auto* found = std::ranges::find(sides, side);
  if (found == sides.end()) return std::string(side);
  return std::string(accelerometer_position_name(static_cast<int>(found - sides.begin()) + 1));
}

std::string px4_instruction_in_words(std::string_view text) {
  if (take_prefix(text, "pending:")) {
    std::string positions;
    for (const std::string_view side : base::split(text, ' '))
      positions += (positions.empty() ? "" : ", ") + px4_position_in_words(side);
    return "Hold the vehicle still in one of these positions: " + positions;
  }
  const std::string position = px4_position_in_words(text.substr(0, text.find(' ')));
  if (text.ends_with(" orientation detected")) return "Measuring: " + position;
  if (text.ends_with(" side already completed")) return "Already measured: " + position;
  if (text.find(" side done") != std::string_view::npos) return "Measured: " + position;
  const bool is_said_otherwise = text.ends_with("on a pending side") ||
                                 text.find(" side result") != std::string_view::npos ||
                                 text.starts_with("Hold still, measuring");
  return is_said_otherwise ? std::string() : base::printable(text);
}

}  // namespace

std::string_view to_string(Calibration calibration) {
  constexpr std::array<std::string_view, all_calibrations.size()> names = {
      "gyro", "level", "accelerometer", "compass", "barometer", "airspeed"};
  return names.at(static_cast<std::size_t>(calibration));
}

std::optional<CalibrationMethod> calibration_method(Family family, Calibration calibration) {
  if (family == Family::ardupilot) return ardupilot_calibration(calibration);
  if (family == Family::px4) return px4_calibration(calibration);
  return std::nullopt;
}

std::string_view accelerometer_position_name(int position) {
  constexpr std::array<std::string_view, last_accelerometer_position> names = {
      "level", "on its left side", "on its right side", "nose down", "nose up", "upside down"};
  return names.at(static_cast<std::size_t>(position - 1));
}

std::optional<CalibrationText> read_calibration_text(Calibration calibration,
                                                     std::string_view text) {
  using Kind = CalibrationText::Kind;
  constexpr std::array<std::string_view, all_calibrations.size()> px4_names = {
      "gyro", "level", "accel", "mag", "baro", "airspeed"};
  const std::string_view name = px4_names.at(static_cast<std::size_t>(calibration));
  const auto if_ours = [&](Kind kind) {
    return text.ends_with(name) ? std::optional(CalibrationText{kind}) : std::nullopt;
  };
  if (!take_prefix(text, "[cal]")) return std::nullopt;
  if (take_prefix(text, "calibration started:")) return if_ours(Kind::started);
  if (take_prefix(text, "calibration done:")) return if_ours(Kind::done);
  if (take_prefix(text, "calibration cancelled")) return CalibrationText{Kind::cancelled};
  if (take_prefix(text, "calibration failed:"))
    return CalibrationText{Kind::failed, if_ours(Kind::failed) ? "" : base::printable(text)};

  constexpr std::string_view progress = "progress <";
  if (const std::size_t at = text.find(progress); at != std::string_view::npos) {
    const std::string_view rest = text.substr(at + progress.size());
    const std::int64_t percent = base::parse_integer(rest.substr(0, rest.find('>'))).value_or(0);
    return CalibrationText{
        .kind = Kind::progress,
        .percent = static_cast<unsigned>(std::clamp<std::int64_t>(percent, 0, 100))};
  }
  std::string words = px4_instruction_in_words(text);
  if (words.empty()) return std::nullopt;
  return CalibrationText{Kind::instruction, std::move(words)};
}

}  // namespace mavloom::autopilot
