// The rates are those of ArduPilot's schedulers and of PX4's list of logged topics. Where a sensor
// sets the pace, they are those of a usual one.

#include "mavloom/autopilot/logged_rates.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr int with_any_bit = -1;

struct LoggedGroup {
  int bit;
  double hz;
  std::string_view messages;  // Separated by spaces.
  int since = 0;
};

// In each table, the bits that cost most come first.
constexpr LoggedGroup copter_log_groups[] = {{18, 400, "IMU"},
                                             {18, 10, "VIBE"},
                                             {0, 400, "ATT ANG"},
                                             {7, 25, "IMU"},
                                             {7, 10, "VIBE BARO ARSP"},
                                             {1, 10, "ATT ANG"},
                                             {4, 10, "CTUN"},
                                             {13, 10, "MAG"},
                                             {10, 10, "RCOU"},
                                             {6, 10, "RCIN"},
                                             {6, 10, "RCI2", 405},
                                             {9, 10, "BAT POWR"},
                                             {2, 5, "GPS GPA"},
                                             {3, 0.1, "PM"},
                                             {with_any_bit, 10, "XKF4 POS"},
                                             {with_any_bit, 10, "ATT", 406}};

constexpr LoggedGroup plane_log_groups[] = {
    {20, 50, "ATT XKF4 POS"},   {0, 25, "ATT XKF4 POS"},  {7, 50, "IMU"},
    {7, 10, "VIBE BARO ARSP"},  {1, 10, "ATT XKF4 POS"},  {4, 10, "CTUN"},
    {13, 10, "RCOU RCIN"},      {13, 10, "RCI2", 405},    {10, 10, "MAG"},
    {9, 10, "BAT POWR"},        {2, 5, "GPS GPA"},        {3, 0.1, "PM"},
    {with_any_bit, 25, "QTUN"}, {with_any_bit, 5, "STAT"}};

constexpr LoggedGroup rover_log_groups[] = {
    {0, 50, "ATT XKF4 POS"}, {7, 50, "IMU"},        {7, 10, "VIBE BARO"}, {1, 10, "ATT XKF4 POS"},
    {14, 10, "RCOU RCIN"},   {14, 10, "RCI2", 405}, {11, 10, "MAG"},      {9, 10, "BAT POWR"},
    {2, 5, "GPS GPA"},       {3, 0.1, "PM"}};

constexpr LoggedGroup px4_log_groups[] = {
    {1, 200, "sensor_combined"},
    {1, 10, "vehicle_magnetometer vehicle_air_data airspeed airspeed_validated"},
    {1, 5, "vehicle_gps_position"},
    {1, 2, "vehicle_status"},
    {1, 1, "vehicle_land_detected"},
    {4, 200, "sensor_combined vehicle_attitude vehicle_attitude_setpoint"},
    {4, 200, "actuator_motors vehicle_thrust_setpoint"},
    {3, 200, "sensor_combined actuator_motors"},
    {11, 10, "vehicle_magnetometer vehicle_air_data sensor_baro sensor_mag", 116},
    {0, 200, "sensor_combined"},
    {0, 20, "vehicle_attitude vehicle_attitude_setpoint vehicle_thrust_setpoint"},
    {0, 10, "vehicle_local_position actuator_motors actuator_outputs"},
    {0, 5, "vehicle_gps_position vehicle_air_data vehicle_magnetometer estimator_status"},
    {0, 5, "battery_status airspeed_validated"},
    {0, 2, "vehicle_status failsafe_flags cpuload system_power input_rc"},
    {0, 1, "vehicle_imu_status vehicle_land_detected airspeed sensor_baro sensor_mag sensor_gps"}};

std::span<const LoggedGroup> log_groups_of(Firmware firmware) {
  if (firmware == Firmware::copter) return copter_log_groups;
  if (firmware == Firmware::plane) return plane_log_groups;
  if (firmware == Firmware::rover) return rover_log_groups;
  if (firmware == Firmware::px4) return px4_log_groups;
  return {};
}

}  // namespace

MessageRates logged_rates(Firmware firmware, int version, const LogSetting& setting) {
  MessageRates rates;
  if (!setting.why_no_log.empty()) return rates;
  for (const LoggedGroup& group : log_groups_of(firmware)) {
    const std::uint32_t bits = group.bit == with_any_bit ? UINT32_MAX : 1U << group.bit;
    if ((setting.mask & bits) == 0 || (version != 0 && version < group.since)) continue;
    // The limit leaves records out, so the rate falls to a whole fraction.
    const double hz = setting.rate_limit_hz > 0
                          ? group.hz / std::ceil(group.hz / setting.rate_limit_hz)
                          : group.hz;
    for (const std::string_view message : base::split(group.messages, ' ')) {
      double& rate = rates[std::string(message)];
      rate = std::max(rate, hz);
    }
  }
  return rates;
}

std::vector<std::uint32_t> log_mask_bits(Firmware firmware) {
  std::vector<std::uint32_t> bits;
  for (const LoggedGroup& group : log_groups_of(firmware)) {
    if (group.bit != with_any_bit && std::ranges::count(bits, 1U << group.bit) == 0)
      bits.push_back(1U << group.bit);
  }
  return bits;
}

}  // namespace mavloom::autopilot
