#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/scripted/scribes.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::analysis::scribes {
namespace {

class UlogScribe {
 public:
  UlogScribe(std::string& out, const Staging& staging)
      : writer_(out, 10'000'000), full_output_(staging.full_output) {
    constexpr std::pair<std::string_view, std::string_view> formats[] = {
        {"vehicle_attitude", "float[4] q;"},
        {"vehicle_attitude_setpoint", "float[4] q_d;"},
        {"vehicle_magnetometer", "float[3] magnetometer_ga;"},
        {"vehicle_status", "uint8_t arming_state;uint8_t nav_state;bool failsafe;"},
        {"vehicle_land_detected", "bool landed;"},
        {"vehicle_local_position", "float z;float vz;"},
        {"vehicle_thrust_setpoint", "float[3] xyz;"},
        {"actuator_motors", "float[8] control;"},
        {"actuator_outputs", "float[4] output;"},
        {"vehicle_air_data", "float baro_alt_meter;"},
        {"sensor_combined", "float[3] gyro_rad;float[3] accelerometer_m_s2;"},
        {"cpuload", "float load;"},
        {"vehicle_imu_status", "float accel_vibration_metric;uint32_t[3] accel_clipping;"},
        {"estimator_status",
         "float vel_test_ratio;float pos_test_ratio;float hgt_test_ratio;float hdg_test_ratio;"},
        {"vehicle_gps_position",
         "uint8_t fix_type;uint8_t satellites_used;float hdop;float eph;double latitude_deg;"
         "double longitude_deg;float vel_m_s;float vel_n_m_s;float vel_e_m_s;float "
         "altitude_msl_m;"},
        {"battery_status", "float voltage_v;float current_a;float remaining;"},
        {"system_power", "float voltage5v_v;"},
        {"failsafe_flags", "bool manual_control_signal_lost;bool gcs_connection_lost;"}};
    for (const auto& [name, fields] : formats)
      must(writer_.define(name, fmt::format("uint64_t timestamp;{}", fields)));
    must(writer_.information("sys_name", "PX4"));
    must(writer_.parameter("MAV_TYPE", staging.mav_type));
    for (const auto& [name, value] : staging.parameters)
      must(writer_.parameter(name, static_cast<float>(value)));
    for (const auto& [name, fields] : formats) topics_[name] = writer_.subscribe(name).value();
  }

  void write(const Moment& now, int tick) {
    if (!now.is_logged) return;
    time_ = microseconds_of(now);
    for (const auto& [topic, roll] :
         Cells{{"vehicle_attitude", now.roll}, {"vehicle_attitude_setpoint", now.target_roll}}) {
      put(topic, {std::cos(roll / radian / 2), std::sin(roll / radian / 2), 0, 0});
    }
    if (now.compass_is_logged) put("vehicle_magnetometer", {0, 0, now.field / 1000});
    put("sensor_combined", {now.rates[0] / radian, now.rates[1] / radian, now.rates[2] / radian,
                            9.81 * now.forward_g, 0, -9.81 * now.lift_g});
    if (!now.text.empty()) must(writer_.text(time_, 4, now.text));
    if (tick % 2 != 0) return;
    const auto share = [&](int motor) { return std::max(now.motors[motor] - 1150, 0.0) / 800; };
    put("vehicle_status",
        {now.is_armed ? 2.0 : 1, now.mode == 1 ? 10.0 : 2, bit(now.is_in_failsafe)});
    put("vehicle_land_detected", {bit(!now.is_flying)});
    put("vehicle_local_position", {-now.estimated_height(), -now.estimated_climb()});
    put("vehicle_thrust_setpoint", {0, 0, -now.throttle / 100});
    put("vehicle_air_data", {now.barometer_height()});
    put("cpuload", {now.load / 100});
    if (full_output_ > 0) {
      put("actuator_outputs", {full_output_ * share(0), full_output_ * share(1),
                               full_output_ * share(2), full_output_ * share(3)});
    } else {
      put("actuator_motors",
          {share(0), share(1), share(2), share(3), share(4), share(5), share(6), share(7)});
    }
    put("vehicle_imu_status", {4.905 * now.vibration, 0, 0, now.clips});
    put("estimator_status",
        {now.velocity_ratio, now.position_ratio, now.height_ratio, now.compass_ratio});
    put("vehicle_gps_position", {now.fix, now.satellites, now.hdop, now.accuracy, latitude_of(now),
                                 8, 0, 0, 0, now.height});
    put("battery_status", {now.voltage, now.current, now.charge / 100});
    put("system_power", {now.supply});
    put("failsafe_flags", {bit(now.rc_is_lost), 0});
  }

 private:
  void put(std::string_view topic, std::initializer_list<double> numbers) {
    std::vector<log::Value> values = {time_};
    values.insert(values.end(), numbers.begin(), numbers.end());
    must(writer_.write(topics_.at(topic), values));
  }

  log::UlogWriter writer_;
  double full_output_;
  std::map<std::string_view, log::UlogWriter::Topic> topics_;
  std::uint64_t time_ = 0;
};

}  // namespace

std::string ulog_of(std::span<const Moment> moments, const Staging& staging) {
  return write_down<UlogScribe>(moments, staging);
}

}  // namespace mavloom::analysis::scribes
