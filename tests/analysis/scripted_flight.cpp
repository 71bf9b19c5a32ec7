#include "scripted_flight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <stdexcept>

#include "mavloom/log/cut.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::analysis {
namespace {

constexpr double script_epoch = 1.7e9;
constexpr double radian = 57.29577951308232;

struct Cell {
  std::string_view name;
  double value;
};
using Cells = std::initializer_list<Cell>;

template <class Value>
void must(const Result<Value>& result) {
  if (!result) throw std::logic_error(result.error().message);
}

double bit(bool flag) { return flag ? 1 : 0; }
double latitude_of(const Moment& now) { return 47 + now.north / 111'195; }
bool is_flying(const Moment& now) { return now.is_armed && now.is_in(14, 65.5); }

Moment healthy_at(double time) {
  Moment now{.time = time, .is_armed = time >= arming_time && time < disarming_time};
  now.height = std::clamp(std::min({3 * (time - 14), 2 * (64 - time), 18.0}), 0.0, 18.0);
  now.climb = now.is_in(14, 20) ? 3 : now.is_in(55, 64) ? -2 : 0;
  now.roll = now.target_roll = is_flying(now) ? 3 * std::sin(time) : 0;
  now.throttle = now.is_in(13.5, 64.5) ? 40 : 0;
  for (std::size_t i = 0; i < now.motors.size() && now.throttle > 0; ++i)
    now.motors[i] = std::round(1500 + 4 * std::sin(time * static_cast<double>(i + 1)));
  now.voltage = 16.2 - time / 200;
  return now;
}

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
    send("ATTITUDE", {{"time_boot_ms", ms}, {"roll", now.roll / radian}});
    send("NAV_CONTROLLER_OUTPUT", {{"nav_roll", now.target_roll}});
    send("RAW_IMU", {{"zmag", now.field}});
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
  }

  void write_slow(const Moment& now, double ms) {
    send("GLOBAL_POSITION_INT",
         {{"time_boot_ms", ms}, {"relative_alt", std::round(now.height * 1000)}});
    send("VFR_HUD", {{"climb", now.climb}, {"throttle", now.throttle}});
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
                         {"lat", std::round(latitude_of(now) * 1e7)}});
    send("SYS_STATUS", {{"onboard_control_sensors_present", 0x10004},
                        {"onboard_control_sensors_enabled", 0x10004},
                        {"onboard_control_sensors_health",
                         0x10000 * bit(!now.rc_is_lost) + 4 * bit(now.compass_is_healthy)},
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

std::uint64_t microseconds_of(const Moment& now) { return std::llround(now.time * 1e6); }

class DataflashScribe {
 public:
  DataflashScribe(std::string& out, const Staging& staging)
      : writer_(out), texts_(writer_.define({"MSG", "QZ", "TimeUS,Message"}).value()) {
    const auto parameters = writer_.define({"PARM", "QNf", "TimeUS,Name,Value"}).value();
    must(writer_.write(texts_, {10'000'000, "ArduCopter V4.5.7 (2a3dc4b7)"}));
    for (const auto& [name, value] : Cells{{"BATT_LOW_VOLT", 14},
                                           {"FRAME_CLASS", std::max(staging.mav_type - 11.0, 1.0)},
                                           {"LOG_DISARMED", 1},
                                           {"MOT_PWM_MIN", 1000},
                                           {"MOT_PWM_MAX", 2000},
                                           {"MOT_SPIN_MIN", 0.15},
                                           {"MOT_SPIN_MAX", 0.95}}) {
      must(writer_.write(parameters, {10'000'000, name, value}));
    }
  }

  void write(const Moment& now, int tick) {
    if (!now.is_logged) return;
    time_ = microseconds_of(now);
    if (now.is_armed != last_.is_armed) put("EV", {{"Id", now.is_armed ? 10.0 : 11}});
    if (is_flying(now) != is_flying(last_)) put("EV", {{"Id", is_flying(now) ? 28.0 : 18}});
    if (now.mode != last_.mode) put("MODE", {{"Mode", 1.0 * now.mode}});
    if (!now.text.empty()) must(writer_.write(texts_, {time_, now.text}));
    last_ = now;
    put("ATT", {{"DesRoll", now.target_roll}, {"Roll", now.roll}, {"DesPitch", 0}, {"Pitch", 0}});
    put("MAG",
        {{"MagX", 0}, {"MagY", 0}, {"MagZ", now.field}, {"Health", bit(now.compass_is_healthy)}});
    if (tick % 2 != 0) return;
    put("CTUN", {{"ThO", now.throttle / 100}, {"Alt", now.height}, {"CRt", now.climb}});
    put("RCOU", {{"C1", now.motors[0]},
                 {"C2", now.motors[1]},
                 {"C3", now.motors[2]},
                 {"C4", now.motors[3]},
                 {"C5", now.motors[4]},
                 {"C6", now.motors[5]},
                 {"C7", now.motors[6]},
                 {"C8", now.motors[7]}});
    put("VIBE", {{"VibeX", 1}, {"VibeY", 1}, {"VibeZ", 30 * now.vibration}, {"Clip", now.clips}});
    put("XKF4", {{"SV", now.velocity_ratio},
                 {"SP", now.position_ratio},
                 {"SH", now.height_ratio},
                 {"SM", now.compass_ratio}});
    put("GPS", {{"Status", now.fix},
                {"NSats", now.satellites},
                {"HDop", now.hdop},
                {"Lat", latitude_of(now)},
                {"Lng", 8},
                {"Spd", 0},
                {"GCrs", 0}});
    put("GPA", {{"HAcc", now.accuracy}});
    put("BAT", {{"Volt", now.voltage}, {"Curr", now.current}, {"RemPct", now.charge}});
    put("POWR", {{"Vcc", now.supply}});
    put("RCI2", {{"Flags", now.rc_is_lost ? 2.0 : 1}});
  }

 private:
  void put(std::string_view name, Cells cells) {
    if (!types_.contains(name)) {
      std::string labels = "TimeUS";
      for (const Cell& cell : cells) labels.append(",").append(cell.name);
      types_[name] = writer_.define({name, "Q" + std::string(cells.size(), 'd'), labels}).value();
    }
    std::vector<log::Value> values = {time_};
    for (const Cell& cell : cells) values.emplace_back(cell.value);
    must(writer_.write(types_[name], values));
  }

  log::DataflashWriter writer_;
  log::DataflashWriter::Type texts_;
  std::map<std::string_view, log::DataflashWriter::Type> types_;
  std::uint64_t time_ = 0;
  Moment last_{.mode = -1};
};

class UlogScribe {
 public:
  UlogScribe(std::string& out, const Staging& staging) : writer_(out, 10'000'000) {
    constexpr std::pair<std::string_view, std::string_view> formats[] = {
        {"vehicle_attitude", "float[4] q;"},
        {"vehicle_attitude_setpoint", "float[4] q_d;"},
        {"vehicle_magnetometer", "float[3] magnetometer_ga;"},
        {"vehicle_status", "uint8_t arming_state;uint8_t nav_state;bool failsafe;"},
        {"vehicle_land_detected", "bool landed;"},
        {"vehicle_local_position", "float z;float vz;"},
        {"vehicle_thrust_setpoint", "float[3] xyz;"},
        {"actuator_motors", "float[8] control;"},
        {"vehicle_imu_status", "float accel_vibration_metric;uint32_t[3] accel_clipping;"},
        {"estimator_status",
         "float vel_test_ratio;float pos_test_ratio;float hgt_test_ratio;float hdg_test_ratio;"},
        {"vehicle_gps_position",
         "uint8_t fix_type;uint8_t satellites_used;float hdop;float eph;double latitude_deg;"
         "double longitude_deg;float vel_m_s;float vel_n_m_s;float vel_e_m_s;"},
        {"battery_status", "float voltage_v;float current_a;float remaining;"},
        {"system_power", "float voltage5v_v;"},
        {"failsafe_flags", "bool manual_control_signal_lost;bool gcs_connection_lost;"}};
    for (const auto& [name, fields] : formats)
      must(writer_.define(name, fmt::format("uint64_t timestamp;{}", fields)));
    must(writer_.information("sys_name", "PX4"));
    must(writer_.parameter("MAV_TYPE", staging.mav_type));
    for (const auto& [name, fields] : formats) topics_[name] = writer_.subscribe(name).value();
  }

  void write(const Moment& now, int tick) {
    if (!now.is_logged) return;
    time_ = microseconds_of(now);
    for (const auto& [topic, roll] :
         Cells{{"vehicle_attitude", now.roll}, {"vehicle_attitude_setpoint", now.target_roll}}) {
      put(topic, {std::cos(roll / radian / 2), std::sin(roll / radian / 2), 0, 0});
    }
    put("vehicle_magnetometer", {0, 0, now.field / 1000});
    if (!now.text.empty()) must(writer_.text(time_, 4, now.text));
    if (tick % 2 != 0) return;
    const auto share = [&](int motor) { return std::max(now.motors[motor] - 1150, 0.0) / 800; };
    put("vehicle_status",
        {now.is_armed ? 2.0 : 1, now.mode == 1 ? 10.0 : 2, bit(now.is_in_failsafe)});
    put("vehicle_land_detected", {bit(!is_flying(now))});
    put("vehicle_local_position", {-now.height, -now.climb});
    put("vehicle_thrust_setpoint", {0, 0, -now.throttle / 100});
    put("actuator_motors",
        {share(0), share(1), share(2), share(3), share(4), share(5), share(6), share(7)});
    put("vehicle_imu_status", {4.905 * now.vibration, 0, 0, now.clips});
    put("estimator_status",
        {now.velocity_ratio, now.position_ratio, now.height_ratio, now.compass_ratio});
    put("vehicle_gps_position",
        {now.fix, now.satellites, now.hdop, now.accuracy, latitude_of(now), 8, 0, 0, 0});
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
  std::map<std::string_view, log::UlogWriter::Topic> topics_;
  std::uint64_t time_ = 0;
};

template <class Scribe>
std::string write_down(const Script& script, const Staging& staging) {
  std::string bytes;
  Scribe scribe(bytes, staging);
  for (int tick = 100; tick < 700; ++tick) {
    Moment now = healthy_at(tick / 10.0);
    if (script) script(now);
    scribe.write(now, tick);
  }
  return bytes;
}

}  // namespace

void Moment::fall_from(double begin) {
  if (time < begin) return;
  height = std::max(18 - 9 * (time - begin), 0.0);
  climb = height > 0 ? -9 : 0;
}

std::string log_of(Dress dress, const Script& script, const Staging& staging) {
  if (dress == Dress::tlog) return write_down<TlogScribe>(script, staging);
  return dress == Dress::ulog ? write_down<UlogScribe>(script, staging)
                              : write_down<DataflashScribe>(script, staging);
}

Input input_of(const std::string& bytes) {
  const wire::Bytes view{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  return {log::Reader::from_bytes(view).value(), "log"};
}

Report report_of(const std::string& bytes, const Options& options) {
  return analyze(input_of(bytes), options).value();
}

const RuleResult& rule_in(const Report& report, std::string_view id) {
  const auto found = std::ranges::find(report.rules, id, &RuleResult::id);
  if (found == report.rules.end()) throw std::logic_error(fmt::format("no rule {}", id));
  return *found;
}

double filter_time(std::int64_t log_us) {
  const double time = static_cast<double>(log_us) / 1e6;
  return time > script_epoch / 2 ? time - script_epoch : time;
}

std::string filtered(const std::string& bytes,
                     const std::function<bool(std::string_view, double)>& keep) {
  std::string rest;
  const auto keep_record = [&](const log::Record& record) {
    return keep(record.type == nullptr ? "" : record.type->base_name(),
                filter_time(record.time_us.value_or(0)));
  };
  must(log::cut(input_of(bytes).reader, keep_record, [&](std::string_view piece) {
    rest += piece;
    return Result<>();
  }));
  return rest;
}

std::string causes_in(const Report& report) {
  std::vector<std::string> names;
  for (const Cause& cause : report.causes) {
    names.emplace_back(name_of(cause.kind));
    if (cause.motor) names.back() += fmt::format(" {}", *cause.motor);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace mavloom::analysis
