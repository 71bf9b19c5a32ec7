#include "analysis/input/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/motors/motors.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis {
namespace {

// The messages of today's firmware that give a signal. A name is empty where a format has none.
struct MessageNames {
  std::string_view tlog;
  std::string_view dataflash;
  std::string_view ulog;
};

struct AdviceRow {
  const SignalDefinition* signal;
  MessageNames messages;
};

constexpr MessageNames vibration_messages{"VIBRATION", "VIBE", "vehicle_imu_status"};
constexpr MessageNames throttle_messages{"VFR_HUD", "CTUN",
                                         "vehicle_thrust_setpoint and vehicle_local_position"};
constexpr MessageNames estimator_messages{"EKF_STATUS_REPORT or ESTIMATOR_STATUS", "XKF4",
                                          "estimator_status"};
constexpr MessageNames gps_messages{"GPS_RAW_INT", "GPS", "vehicle_gps_position"};
constexpr MessageNames battery_messages{"SYS_STATUS", "BAT", "battery_status"};
constexpr MessageNames status_messages{"HEARTBEAT", "", "vehicle_status"};

// There is a row for each logged signal that a rule rests on, and a test checks that.
constexpr AdviceRow advice_rows[] = {
    {&signals::vibration, vibration_messages},
    {&signals::clip_count, vibration_messages},
    {&signals::height, {"GLOBAL_POSITION_INT", "CTUN", "vehicle_local_position"}},
    {&signals::climb, throttle_messages},
    {&signals::throttle, throttle_messages},
    {&signals::roll, {"ATTITUDE", "ATT", "vehicle_attitude"}},
    {&signals::target_roll,
     {"ATTITUDE and ATTITUDE_TARGET", "ATT", "vehicle_attitude and vehicle_attitude_setpoint"}},
    {&signals::motor_commands[0], {"SERVO_OUTPUT_RAW", "RCOU", "actuator_motors"}},
    {&signals::velocity_ratio, estimator_messages},
    {&signals::position_ratio, estimator_messages},
    {&signals::height_ratio, estimator_messages},
    {&signals::compass_ratio, estimator_messages},
    {&signals::compass_field, {"RAW_IMU or HIGHRES_IMU", "MAG", "vehicle_magnetometer"}},
    {&signals::compass_unhealthy, {"SYS_STATUS", "MAG", ""}},
    {&signals::gps_fix, gps_messages},
    {&signals::gps_latitude, gps_messages},
    {&signals::gps_hdop, gps_messages},
    {&signals::gps_satellites, gps_messages},
    {&signals::gps_accuracy, {"GPS_RAW_INT with h_acc", "GPA", "vehicle_gps_position"}},
    {&signals::battery_voltage, battery_messages},
    {&signals::battery_charge, battery_messages},
    {&signals::supply, {"POWER_STATUS", "POWR", "system_power"}},
    {&signals::rc_lost,
     {"SYS_STATUS with the RC receiver's health", "RCI2 with Flags", "failsafe_flags"}},
    {&signals::link_lost, status_messages},
    {&signals::frame_loss, {"ATTITUDE or HEARTBEAT", "", ""}},
    {&signals::failsafe, status_messages},
};

}  // namespace

std::string advice_for(const SignalDefinition& signal, log::Format format, double rate_hz) {
  const auto* row = std::ranges::find(advice_rows, &signal, &AdviceRow::signal);
  if (row == std::end(advice_rows))
    return fmt::format("the signal {} at {:.2g} Hz", signal.id, rate_hz);
  const MessageNames& names = row->messages;
  std::string_view own = names.dataflash;
  if (format == log::Format::tlog) own = names.tlog;
  if (format == log::Format::ulog) own = names.ulog;
  if (own.empty())
    return fmt::format("{} at {:.2g} Hz, in a tlog of the same flight", names.tlog, rate_hz);
  return fmt::format("{} at {:.2g} Hz", own, rate_hz);
}

}  // namespace mavloom::analysis
