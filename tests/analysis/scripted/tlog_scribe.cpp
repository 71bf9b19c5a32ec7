#include <fmt/format.h>

#include <random>

#include "analysis/scripted/scribes.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::analysis::scribes {
namespace {

class TlogScribe {
 public:
  TlogScribe(std::string& out, const Staging& staging) : out_(out), staging_(staging) {}

  void write(const Moment& now, int tick) {
    now_ = &now;
    const double ms = std::round((now.time - now.boot_time) * 1000);
    if (tick % 10 == 0 && now.station_is_logged)
      put({255, 190}, station_count_++, "HEARTBEAT", {{"type", 6}, {"autopilot", 8}});
    if (!now.is_logged) return;
    if (tick == 100) write_parameters();
    send("ATTITUDE", {{"time_boot_ms", ms},
                      {"roll", now.roll / radian},
                      {"pitch", now.pitch / radian},
                      {"rollspeed", now.rates[0] / radian},
                      {"pitchspeed", now.rates[1] / radian},
                      {"yawspeed", now.rates[2] / radian}});
    send("NAV_CONTROLLER_OUTPUT", {{"nav_roll", now.target_roll}});
    send("RAW_IMU", {{"zmag", std::round(now.field)}, {"zacc", std::round(-1000 * now.lift_g)}});
    if (!now.text.empty()) send("STATUSTEXT", {{"severity", 4}}, now.text);
    if (tick % 2 == 0) write_slow(now, ms);
    if (tick % 10 != 0) return;
    send("HEARTBEAT", {{"type", 1.0 * staging_.mav_type},
                       {"autopilot", 3},
                       {"base_mode", now.is_armed ? 129.0 : 1},
                       {"custom_mode", 1.0 * now.mode},
                       {"system_status", now.is_in_failsafe ? 5.0 : 4}});
  }

 private:
  void write_parameters() {
    for (const auto& [name, value] : Cells{{"BATT_LOW_VOLT", 14},
                                           {"MOT_PWM_MIN", 1000},
                                           {"MOT_PWM_MAX", 2000},
                                           {"MOT_SPIN_MIN", 0.15},
                                           {"MOT_SPIN_MAX", 0.95}}) {
      send("PARAM_VALUE", {{"param_value", value}, {"param_type", 9}}, name);
    }
    for (const auto& [name, value] : staging_.parameters)
      send("PARAM_VALUE", {{"param_value", value}, {"param_type", 9}}, name);
  }

  void write_slow(const Moment& now, double ms) {
    send("GLOBAL_POSITION_INT", {{"time_boot_ms", ms},
                                 {"relative_alt", std::round(now.estimated_height() * 1000)},
                                 {"vz", std::round(-100 * now.estimated_climb())}});
    send("VFR_HUD", {{"climb", now.estimated_climb()},
                     {"throttle", staging_.has_wings() ? now.forward_throttle : now.throttle},
                     {"airspeed", now.airspeed},
                     {"alt", now.estimated_height()}});
    if (staging_.has_wings())
      send("EXTENDED_SYS_STATE",
           {{"vtol_state", now.vtol_state}, {"landed_state", now.is_flying ? 2.0 : 1}});
    send("SCALED_PRESSURE",
         {{"time_boot_ms", ms},
          {"press_abs", 1013.25 * std::pow(1 - now.barometer_height() / 44'330, 5.25588)}});
    send("SERVO_OUTPUT_RAW", {{"servo1_raw", now.motors[0]},
                              {"servo2_raw", now.motors[1]},
                              {"servo3_raw", now.motors[2]},
                              {"servo4_raw", now.motors[3]},
                              {"servo5_raw", now.motors[4]},
                              {"servo6_raw", now.motors[5]},
                              {"servo7_raw", now.motors[6]},
                              {"servo8_raw", now.motors[7]}});
    send("VIBRATION", {{"vibration_z", 30 * now.vibration}, {"clipping_0", std::round(now.clips)}});
    send("EKF_STATUS_REPORT", {{"velocity_variance", now.velocity_ratio},
                               {"pos_horiz_variance", now.position_ratio},
                               {"pos_vert_variance", now.height_ratio},
                               {"compass_variance", now.compass_ratio}});
    send("GPS_RAW_INT", {{"fix_type", now.fix},
                         {"satellites_visible", now.satellites},
                         {"eph", std::round(now.hdop * 100)},
                         {"h_acc", now.accuracy * 1000},
                         {"alt", std::round(now.height * 1000)},
                         {"vel", std::round(now.ground_speed * 100)},
                         {"lat", std::round(latitude_of(now) * 1e7)}});
    send("SYS_STATUS", {{"onboard_control_sensors_present", 0x1001C},
                        {"onboard_control_sensors_enabled", 0x1001C},
                        {"onboard_control_sensors_health",
                         0x10000 * bit(!now.rc_is_lost) + 4 * bit(now.compass_is_healthy) +
                             8 * bit(now.barometer_is_healthy) + 16 * bit(now.airspeed_is_healthy)},
                        {"load", now.load * 10},
                        {"voltage_battery", std::round(now.voltage * 1000)},
                        {"current_battery", now.current * 100},
                        {"battery_remaining", now.charge}});
    send("POWER_STATUS", {{"Vcc", std::round(now.supply * 1000)}});
  }

  void send(std::string_view name, Cells cells, std::string_view text = {}) {
    const std::uint8_t sequence = count_++;
    if (static_cast<double>(chance_() % 1000) < 1000 * now_->frame_loss) return;
    put({static_cast<std::uint8_t>(staging_.system), 1}, sequence, name, cells, text);
  }

  void put(wire::Address source, std::uint8_t sequence, std::string_view name, Cells cells,
           std::string_view text = {}) {
    const dialect::Message& message = *dialect::Dialect::builtin().message(name);
    std::vector<std::uint8_t> payload(message.spec.full_length);
    bool fits = text.empty() ||
                message.field(name == "STATUSTEXT" ? "text" : "param_id")->set_text(payload, text);
    for (const Cell& cell : cells)
      fits = fits && message.field(cell.name)->set_number(payload, cell.value);
    if (!fits) throw std::logic_error(fmt::format("a value does not fit {}", name));
    const std::chrono::microseconds stamp(
        std::llround((script_epoch + staging_.later_by + now_->time) * 1e6));
    log::append_tlog_record(out_, wire::pack({source, sequence}, message.spec, payload).frame(),
                            WallTime(stamp));
  }

  std::string& out_;
  Staging staging_;
  const Moment* now_ = nullptr;
  std::uint8_t count_ = 0;
  std::uint8_t station_count_ = 0;
  std::minstd_rand chance_;
};

}  // namespace

std::string tlog_of(std::span<const Moment> moments, const Staging& staging) {
  return write_down<TlogScribe>(moments, staging);
}

}  // namespace mavloom::analysis::scribes
