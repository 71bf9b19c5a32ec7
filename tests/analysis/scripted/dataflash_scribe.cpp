#include <algorithm>
#include <map>

#include "analysis/scripted/scribes.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::analysis::scribes {
namespace {

class DataflashScribe {
 public:
  DataflashScribe(std::string& out, const Staging& staging)
      : writer_(out),
        staging_(staging),
        texts_(writer_.define({"MSG", "QZ", "TimeUS,Message"}).value()) {
    const auto parameters = writer_.define({"PARM", "QNf", "TimeUS,Name,Value"}).value();
    must(writer_.write(texts_, {10'000'000, staging.has_wings() ? "ArduPlane V4.5.7 (2a3dc4b7)"
                                                                : staging.copter_banner}));
    for (const auto& [name, value] : Cells{{"BATT_LOW_VOLT", 14},
                                           {"FRAME_CLASS", std::max(staging.mav_type - 11.0, 1.0)},
                                           {"LOG_DISARMED", 1},
                                           {"MOT_PWM_MIN", 1000},
                                           {"MOT_PWM_MAX", 2000},
                                           {"MOT_SPIN_MIN", 0.15},
                                           {"MOT_SPIN_MAX", 0.95}}) {
      must(writer_.write(parameters, {10'000'000, name, value}));
    }
    for (const auto& [name, value] : staging.parameters)
      must(writer_.write(parameters, {10'000'000, name, value}));
  }

  void write(const Moment& now, int tick) {
    if (!now.is_logged) return;
    time_ = microseconds_of(now);
    if (now.is_armed != last_.is_armed) put("EV", {{"Id", now.is_armed ? 10.0 : 11}});
    if (now.is_flying != last_.is_flying) put("EV", {{"Id", now.is_flying ? 28.0 : 18}});
    if (now.mode != last_.mode) put("MODE", {{"Mode", 1.0 * now.mode}});
    if (!now.text.empty()) must(writer_.write(texts_, {time_, now.text}));
    last_ = now;
    put("ATT",
        {{"DesRoll", now.target_roll}, {"Roll", now.roll}, {"DesPitch", 0}, {"Pitch", now.pitch}});
    put("IMU", {{"GyrX", now.rates[0] / radian},
                {"GyrY", now.rates[1] / radian},
                {"GyrZ", now.rates[2] / radian},
                {"AccX", 9.81 * now.forward_g},
                {"AccY", 0},
                {"AccZ", -9.81 * now.lift_g}});
    if (now.error != 0) put("ERR", {{"Subsys", now.error}, {"ECode", 1}});
    if (now.compass_is_logged)
      put("MAG",
          {{"MagX", 0}, {"MagY", 0}, {"MagZ", now.field}, {"Health", bit(now.compass_is_healthy)}});
    if (tick % 2 != 0) return;
    put("BARO", {{"Alt", now.barometer_height()}, {"H", bit(now.barometer_is_healthy)}});
    put("PM", {{"Load", 10 * now.load}});
    if (staging_.has_wings())
      put("ARSP", {{"Airspeed", now.airspeed}, {"H", bit(now.airspeed_is_healthy)}});
    if (staging_.has_standbys) write_standbys(now);
    for (std::size_t motor = 0; motor < 4 && staging_.has_esc_speeds; ++motor)
      put("ESC", {{"Instance", static_cast<double>(motor)},
                  {"RPM", 10 * (now.motors[motor] - 1000) * now.speed_shares[motor]}});
    put("CTUN", {{"ThO", staging_.has_wings() ? now.forward_throttle : now.throttle / 100},
                 {"Alt", now.estimated_height()},
                 {"CRt", now.estimated_climb()}});
    put("RCOU", {{"C1", now.motors[0]},
                 {"C2", now.motors[1]},
                 {"C3", now.motors[2]},
                 {"C4", now.motors[3]},
                 {"C5", now.motors[4]},
                 {"C6", now.motors[5]},
                 {"C7", now.motors[6]},
                 {"C8", now.motors[7]}});
    put("VIBE", {{"IMU", 0},
                 {"VibeX", 1},
                 {"VibeY", 1},
                 {"VibeZ", 30 * now.vibration},
                 {"Clip", now.clips}});
    put("XKF4", {{"C", 0},
                 {"PI", now.standby.lane_in_use},
                 {"SV", now.velocity_ratio},
                 {"SP", now.position_ratio},
                 {"SH", now.height_ratio},
                 {"SM", now.compass_ratio}});
    put("GPS", {{"Status", now.fix},
                {"NSats", now.satellites},
                {"HDop", now.hdop},
                {"Lat", latitude_of(now)},
                {"Lng", 8},
                {"Spd", now.ground_speed},
                {"Alt", now.height},
                {"GCrs", 0},
                {"U", bit(!now.standby.gps_is_used)}});
    put("GPA", {{"HAcc", now.accuracy}});
    put("BAT", {{"Volt", now.voltage}, {"Curr", now.current}, {"RemPct", now.charge}});
    put("POWR", {{"Vcc", now.supply}});
    put("RCI2", {{"Flags", now.rc_is_lost ? 2.0 : 1}});
  }

 private:
  void write_standbys(const Moment& now) {
    const Standbys& other = now.standby;
    put("VIBE", {{"IMU", 1}, {"VibeX", 1}, {"VibeY", 1}, {"VibeZ", 3}, {"Clip", other.clips}});
    put("XKF4", {{"C", 1},
                 {"PI", other.lane_in_use},
                 {"SV", other.ratio},
                 {"SP", 0.05},
                 {"SH", 0.05},
                 {"SM", 0.05}});
    put("MAG2", {{"MagX", 0}, {"MagY", 0}, {"MagZ", other.field}, {"Health", 1}});
    put("BAR2", {{"Alt", now.height + other.barometer_error}, {"H", 1}});
    put("BAT2", {{"Volt", other.voltage}, {"Curr", 1}, {"RemPct", 80}});
    put("GPS2", {{"Status", other.fix},
                 {"NSats", 14},
                 {"HDop", 0.8},
                 {"Lat", latitude_of(now)},
                 {"Lng", 8},
                 {"Spd", 0},
                 {"Alt", now.height},
                 {"GCrs", 0},
                 {"U", bit(other.gps_is_used)}});
    put("GPA2", {{"HAcc", 0.5}});
  }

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
  Staging staging_;
  log::DataflashWriter::Type texts_;
  std::map<std::string_view, log::DataflashWriter::Type> types_;
  std::uint64_t time_ = 0;
  Moment last_{.mode = -1};
};

}  // namespace

std::string dataflash_of(std::span<const Moment> moments, const Staging& staging) {
  return write_down<DataflashScribe>(moments, staging);
}

}  // namespace mavloom::analysis::scribes
