#include "tuning_flight.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::analysis::tuning_flight {
namespace {

constexpr double tick_s = 0.001;
constexpr int first_tick = 10'000;
constexpr int ticks_between_states = 100;
constexpr double radians_per_degree = std::numbers::pi / 180;

void check_written(const Result<>& result) {
  if (!result) throw std::logic_error(result.error().message);
}

struct Motion {
  double target = 0;  // In deg/s, as is the next.
  double measured = 0;
  double filtered_target = 0;
};

class Airframe {
 public:
  explicit Airframe(unsigned seed) : random_(seed) {}

  Motion advance(const Tick& now) {
    constexpr double gust_lag_s = 0.2;
    if (now.time >= next_flick_) {
      stick_ = uniform();
      next_flick_ = now.time + 0.8 + 0.4 * uniform();
    }
    const double wanted_rate = (stick_ * now.stick_deg - wanted_angle_) / now.stick_lag_s;
    feed_forward_ += (wanted_rate - feed_forward_) * tick_s / (now.stick_lag_s / 4);
    wanted_angle_ += feed_forward_ * tick_s;
    const double attitude_gain = now.loop.natural_hz;
    targets_.push_back(feed_forward_ + attitude_gain * (wanted_angle_ - angle_));

    const auto delay = static_cast<std::size_t>(std::lround(now.loop.delay_s / tick_s));
    const double delayed = targets_.size() > delay ? targets_[targets_.size() - 1 - delay] : 0;
    const double omega = 2 * std::numbers::pi * now.loop.natural_hz;
    const double rate = rate_ + gust_;
    acceleration_ +=
        tick_s * omega * (omega * (delayed - rate_) - 2 * now.loop.damping * acceleration_);
    rate_ += tick_s * acceleration_;
    gust_ += now.gust_deg_s * std::sqrt(2 * tick_s / gust_lag_s) * unit_noise() -
             gust_ * tick_s / gust_lag_s;
    angle_ += tick_s * rate;
    const double cutoff = 2 * std::numbers::pi * now.target_cutoff_hz.value_or(0) * tick_s;
    filtered_ += (targets_.back() - filtered_) * (cutoff > 0 ? cutoff / (1 + cutoff) : 1);
    return {targets_.back(), rate + now.noise_deg_s * unit_noise(), filtered_};
  }

 private:
  // The standard's distributions differ between libraries.
  double uniform() { return static_cast<double>(random_()) / 0x1p31 - 1; }
  double unit_noise() { return uniform() + uniform() + uniform(); }

  std::mt19937 random_;
  std::vector<double> targets_;
  double filtered_ = 0;
  double next_flick_ = 0;
  double stick_ = 0;
  double feed_forward_ = 0;
  double wanted_angle_ = 0;
  double acceleration_ = 0;
  double rate_ = 0;
  double gust_ = 0;
  double angle_ = 0;
};

class ArdupilotLog {
 public:
  ArdupilotLog(std::string& out, LogKind kind) : writer_(out), kind_(kind) {
    const char* banner = kind == LogKind::plane   ? "ArduPlane V4.5.7 (2a3dc4b7)"
                         : kind == LogKind::rover ? "ArduRover V4.5.7 (2a3dc4b7)"
                                                  : "ArduCopter V4.5.7 (2a3dc4b7)";
    put({"MSG", "QZ", "TimeUS,Message"}, {first_tick * 1000, banner});
  }

  void write_state(std::uint64_t time, const Tick& now, const Tick& last) {
    const char* gain = kind_ == LogKind::plane   ? "RLL_RATE_P"
                       : kind_ == LogKind::rover ? "ATC_STR_RAT_P"
                                                 : "ATC_RAT_RLL_P";
    if (now.gain != last.gain) put({"PARM", "QNf", "TimeUS,Name,Value"}, {time, gain, now.gain});
    if (now.target_cutoff_hz != last.target_cutoff_hz) {
      put({"PARM", "QNf", "TimeUS,Name,Value"},
          {time, "ATC_RAT_RLL_FLTT", now.target_cutoff_hz.value()});
    }
    if (now.mode != last.mode) put({"MODE", "QB", "TimeUS,Mode"}, {time, now.mode});
    if (now.is_armed != last.is_armed)
      put({"EV", "QB", "TimeUS,Id"}, {time, now.is_armed ? 10 : 11});
    if (now.is_flying != last.is_flying)
      put({"EV", "QB", "TimeUS,Id"}, {time, now.is_flying ? 28 : 18});
    put({"ATT", "Qffff", "TimeUS,DesRoll,Roll,DesPitch,Pitch"},
        {time, 0, now.roll_offset_deg, 0, 0});
    put({"CTUN", "Qff", "TimeUS,ThO,Alt"}, {time, now.is_flying ? 0.4 : 0, now.height_m});
  }

  void write_rates(std::uint64_t time, Motion motion) {
    if (kind_ == LogKind::copter) {
      put({"RATE", "Qffffff", "TimeUS,RDes,R,PDes,P,YDes,Y"},
          {time, motion.target, motion.measured, 0, 0, 0, 0});
    } else if (kind_ == LogKind::rover) {
      put({"STER", "Qff", "TimeUS,DesTurnRate,TurnRate"}, {time, motion.target, motion.measured});
    } else {
      const double unit = kind_ == LogKind::plane ? 1 : radians_per_degree;
      put({"PIDR", "Qff", "TimeUS,Tar,Act"},
          {time, motion.filtered_target * unit, motion.measured * unit});
    }
  }

 private:
  void put(const log::DataflashWriter::Definition& type, std::initializer_list<log::Value> values) {
    if (!types_.contains(type.name)) types_[type.name] = writer_.define(type).value();
    check_written(writer_.write(types_[type.name], values));
  }

  log::DataflashWriter writer_;
  LogKind kind_;
  std::map<std::string_view, log::DataflashWriter::Type> types_;
};

class Px4Log {
 public:
  Px4Log(std::string& out, LogKind kind) : writer_(out, first_tick * 1000) {
    constexpr std::pair<std::string_view, std::string_view> formats[] = {
        {"vehicle_status", "uint8_t arming_state;uint8_t nav_state;"},
        {"vehicle_land_detected", "bool landed;"},
        {"vehicle_local_position", "float z;"},
        {"vehicle_control_mode", "bool flag_control_rates_enabled;"},
        {"vtol_vehicle_status", "uint8_t vehicle_vtol_state;"},
        {"vehicle_rates_setpoint", "float roll;float pitch;float yaw;"},
        {"vehicle_angular_velocity", "float[3] xyz;"}};
    for (const auto& [name, fields] : formats)
      check_written(writer_.define(name, "uint64_t timestamp;" + std::string(fields)));
    check_written(writer_.information("sys_name", "PX4"));
    check_written(writer_.parameter("MAV_TYPE", kind == LogKind::px4_vtol ? 22 : 2));
    check_written(writer_.parameter("MC_ROLLRATE_P", 0.125F));
    check_written(writer_.parameter("FW_RR_P", 0.0625F));
    for (const auto& [name, fields] : formats) topics_[name] = writer_.subscribe(name).value();
  }

  void write_state(std::uint64_t time, const Tick& now, const Tick& /*last*/) {
    put("vehicle_status", {time, now.is_armed ? 2 : 1, now.mode});
    put("vehicle_land_detected", {time, now.is_flying ? 0 : 1});
    put("vehicle_local_position", {time, -now.height_m});
    put("vehicle_control_mode", {time, now.has_rate_control ? 1 : 0});
    put("vtol_vehicle_status", {time, now.is_cruising ? 4 : 3});
  }

  void write_rates(std::uint64_t time, Motion motion) {
    put("vehicle_rates_setpoint", {time, motion.target * radians_per_degree, 0, 0});
    put("vehicle_angular_velocity", {time, motion.measured * radians_per_degree, 0, 0});
  }

 private:
  void put(std::string_view topic, std::initializer_list<log::Value> values) {
    check_written(writer_.write(topics_.at(topic), values));
  }

  log::UlogWriter writer_;
  std::map<std::string_view, log::UlogWriter::Topic> topics_;
};

class TelemetryLog {
 public:
  TelemetryLog(std::string& out, LogKind kind) : out_(out), is_px4_(kind == LogKind::px4_tlog) {}

  void write_state(std::uint64_t time, const Tick& now, const Tick& /*last*/) {
    put(time, "HEARTBEAT",
        {{"type", 2}, {"autopilot", is_px4_ ? 12 : 3}, {"base_mode", now.is_armed ? 129 : 1}});
    put(time, "EXTENDED_SYS_STATE", {{"landed_state", now.is_flying ? 2 : 1}});
    put(time, "GLOBAL_POSITION_INT",
        {{"time_boot_ms", static_cast<double>(time) / 1000},
         {"relative_alt", std::round(now.height_m) * 1000}});
  }

  void write_rates(std::uint64_t time, Motion motion) {
    const double milliseconds = static_cast<double>(time) / 1000;
    const double target = motion.target * radians_per_degree;
    const double rate = motion.measured * radians_per_degree;
    put(time, "ATTITUDE", {{"time_boot_ms", milliseconds}, {"rollspeed", rate}});
    put(time, "ATTITUDE_TARGET", {{"time_boot_ms", milliseconds}, {"body_roll_rate", target}});
    if (is_px4_) return;
    put(time, "PID_TUNING", {{"axis", 1}, {"desired", target}, {"achieved", rate}});
    put(time, "PID_TUNING", {{"axis", 2}});
  }

 private:
  void put(std::uint64_t time, std::string_view name,
           std::initializer_list<std::pair<std::string_view, double>> fields) {
    constexpr std::uint64_t boot_utc_us = 1'700'000'000'000'000;
    const dialect::Message& message = *dialect::Dialect::builtin().message(name);
    std::vector<std::uint8_t> payload(message.spec.full_length);
    for (const auto& [field, value] : fields) {
      if (!message.field(field)->set_number(payload, value))
        throw std::logic_error("a value does not fit its field");
    }
    log::append_tlog_record(out_, wire::pack({{1, 1}, sequence_++}, message.spec, payload).frame(),
                            WallTime(std::chrono::microseconds(boot_utc_us + time)));
  }

  std::string& out_;
  bool is_px4_;
  std::uint8_t sequence_ = 0;
};

template <class Log>
std::string flown(const Plan& plan) {
  std::string out;
  Log log(out, plan.kind);
  Airframe airframe(plan.seed);
  Tick last{.gain = -1, .mode = -1};
  int next_sample = first_tick;
  for (int tick = first_tick; tick * tick_s < plan.end_s; ++tick) {
    Tick now{.time = tick * tick_s};
    now.is_armed = now.is_in(11, plan.end_s - 1);
    now.is_flying = now.is_in(12, plan.end_s - 2);
    if (plan.script) plan.script(now);
    if (now.is_flying) now.height_m = std::min(20 * (now.time - 12), 10.0);
    const auto time = static_cast<std::uint64_t>(tick) * 1000;
    Motion motion = airframe.advance(now);
    motion.measured += now.logged_offset;
    if (tick % ticks_between_states == 0 && now.is_state_logged)
      log.write_state(time, now, std::exchange(last, now));
    if (tick < next_sample) continue;
    next_sample = tick + now.log_interval_ms;
    if (now.is_logged) log.write_rates(time, motion);
  }
  return out;
}

}  // namespace

double KnownLoop::step_at(double time) const {
  const double turned = 2 * std::numbers::pi * natural_hz * std::max(time - delay_s, 0.0);
  const double root = std::sqrt(1 - damping * damping);
  return 1 - std::exp(-damping * turned) * std::sin(root * turned + std::acos(damping)) / root;
}

double KnownLoop::peak() const {
  return 1 + std::exp(-std::numbers::pi * damping / std::sqrt(1 - damping * damping));
}

double KnownLoop::rise_s() const {
  double time = 0;
  while (step_at(time) < 0.9) time += tick_s / 10;
  return time;
}

std::string log_of(const Plan& plan) {
  if (plan.kind == LogKind::copter_tlog || plan.kind == LogKind::px4_tlog)
    return flown<TelemetryLog>(plan);
  const bool is_px4 = plan.kind == LogKind::px4 || plan.kind == LogKind::px4_vtol;
  return is_px4 ? flown<Px4Log>(plan) : flown<ArdupilotLog>(plan);
}

}  // namespace mavloom::analysis::tuning_flight
