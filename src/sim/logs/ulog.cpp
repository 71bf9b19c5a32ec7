#include <fmt/core.h>

#include <map>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/log/writers.hpp"
#include "sim/logs/onboard_log.hpp"
#include "sim/must.hpp"

namespace mavloom::sim {
namespace {

// Each topic also gets a timestamp as its first field.
constexpr std::pair<std::string_view, std::string_view> ulog_topics[] = {
    {"vehicle_attitude", "float[4] q;"},
    {"vehicle_attitude_setpoint", "float[4] q_d;float[3] thrust_body;"},
    {"vehicle_local_position", "float x;float y;float z;float vx;float vy;float vz;bool xy_valid;"},
    {"vehicle_global_position", "double lat;double lon;float alt;"},
    {"actuator_motors", "float[4] control;"},
    {"actuator_outputs", "uint32_t noutputs;float[4] output;"},
    {"actuator_armed", "bool armed;"},
    {"vehicle_status",
     "uint8_t arming_state;uint8_t nav_state;uint8_t vehicle_type;uint8_t system_type;bool "
     "failsafe;"},
    {"vehicle_land_detected", "bool landed;"},
    {"vehicle_imu_status", "uint32_t[3] accel_clipping;float accel_vibration_metric;"},
    {"estimator_status",
     "float vel_test_ratio;float pos_test_ratio;float hgt_test_ratio;float mag_test_ratio;"},
    {"vehicle_gps_position",
     "uint64_t time_utc_usec;double latitude_deg;double longitude_deg;float eph;float hdop;uint8_t "
     "fix_type;uint8_t satellites_used;"},
    {"vehicle_magnetometer", "float[3] magnetometer_ga;"},
    {"battery_status", "float voltage_v;float current_a;float remaining;"},
    {"system_power", "float voltage5v_v;"},
    {"input_rc", "uint16_t[4] values;bool rc_lost;"},
    {"mission_result", "int32_t seq_reached;"},
};

class Ulog final : public OnboardLog {
 public:
  Ulog(const Autopilot& autopilot, const Board& board) : OnboardLog(autopilot, board.boot_time) {
    for (const auto& [name, fields] : ulog_topics)
      must(writer_.define(name, fmt::format("uint64_t timestamp;{}", fields)));
    must(writer_.information("sys_name", "PX4"));
    must(writer_.information("ver_hw", "mavloom's simulator"));
    must(writer_.information("ver_sw_release", version_of(FlightStack::px4)));
    if (board.id) must(writer_.information("sys_uuid", px4_uuid_text(*board.id)));
    write_parameters();
    for (const auto& [name, fields] : ulog_topics) topics_[name] = writer_.subscribe(name).value();
    write_status();
  }

  void sample() override {
    const Estimate& e = autopilot_.estimate();
    const Control& control = autopilot_.control();
    const Rotation& target = control.attitude;
    const Readings& r = autopilot_.readings();
    const Place place = autopilot_.place();
    const Place fix = autopilot_.site().origin.moved(r.gps.position);
    write("vehicle_attitude", e.attitude.w, e.attitude.v.x, e.attitude.v.y, e.attitude.v.z);
    write("vehicle_attitude_setpoint", target.w, target.v.x, target.v.y, target.v.z, 0, 0,
          -control.throttle);
    write("vehicle_local_position", e.position.x, e.position.y, e.position.z, e.velocity.x,
          e.velocity.y, e.velocity.z, e.has_position);
    write("vehicle_global_position", place.latitude, place.longitude, place.altitude);
    write("actuator_motors", control.motors[0], control.motors[1], control.motors[2],
          control.motors[3]);
    write("actuator_outputs", 4, autopilot_.motor_pulse_us(0), autopilot_.motor_pulse_us(1),
          autopilot_.motor_pulse_us(2), autopilot_.motor_pulse_us(3));
    write("vehicle_imu_status", 0, 0, r.clipped_samples, r.px4_vibration_metric());
    write("estimator_status", e.ratios.velocity, e.ratios.position, e.ratios.height,
          e.ratios.compass);
    write("vehicle_gps_position", utc_us(), fix.latitude, fix.longitude, 0.6 * r.gps.hdop,
          r.gps.hdop, r.gps.has_fix ? 3 : 1, r.gps.satellites);
    write("vehicle_magnetometer", r.field.x / 1000, r.field.y / 1000, r.field.z / 1000);
    write("battery_status", r.voltage, r.current, autopilot_.charge());
    write("system_power", r.board_voltage);
    write("input_rc", 1500, 1500, 1500, 1500, !autopilot_.has_rc());
    write_status();
  }

  void on_text(msg::MavSeverity severity, std::string_view text) override {
    (void)writer_.text(time_us(), static_cast<int>(severity), text);
  }
  void on_milestone(Milestone /*milestone*/) override { write_status(); }
  void on_item_reached(std::uint16_t index) override { write("mission_result", index); }

 private:
  template <class... Values>
  void write(std::string_view topic, const Values&... values) {
    (void)writer_.write(topics_.at(topic), {time_us(), log::Value(values)...});
  }

  void write_parameters() {
    for (std::size_t i = 0; i < quad_x.size(); ++i) {
      for (const auto& [suffix, value] :
           {std::pair("PX", 0.163 * quad_x[i].forward), std::pair("PY", 0.163 * quad_x[i].right),
            std::pair("KM", 0.02 * quad_x[i].yaw)}) {
        must(writer_.parameter(fmt::format("CA_ROTOR{}_{}", i, suffix), static_cast<float>(value)));
      }
    }
    for_each_setting(FlightStack::px4, autopilot_.settings,
                     [this](std::string_view name, double value, bool is_integer) {
                       must(is_integer ? writer_.parameter(name, static_cast<std::int32_t>(value))
                                       : writer_.parameter(name, static_cast<float>(value)));
                     });
  }

  void write_status() {
    const auto state =
        autopilot::px4_navigation_state(custom_mode_of(FlightStack::px4, autopilot_.mode()));
    write("actuator_armed", autopilot_.is_armed());
    // Arming state 2 is armed, vehicle type 1 is a rotary wing, and system type 2 a quadrotor.
    write("vehicle_status", autopilot_.is_armed() ? 2 : 1, state.value_or(0), 1, 2,
          autopilot_.is_in_failsafe());
    write("vehicle_land_detected", autopilot_.is_landed());
  }

  log::UlogWriter writer_{bytes_, time_us()};
  std::map<std::string_view, log::UlogWriter::Topic> topics_;
};

}  // namespace

std::unique_ptr<OnboardLog> begin_ulog(const Autopilot& autopilot, const Board& board) {
  return std::make_unique<Ulog>(autopilot, board);
}

}  // namespace mavloom::sim
