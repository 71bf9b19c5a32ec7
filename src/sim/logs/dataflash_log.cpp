#include <map>

#include "mavloom/log/writers.hpp"
#include "sim/logs/onboard_log.hpp"

namespace mavloom::sim {
namespace {

// Each record begins with TimeUS.
constexpr log::DataflashWriter::Definition dataflash_types[] = {
    {"MSG", "QZ", "TimeUS,Message"},
    {"PARM", "QNf", "TimeUS,Name,Value"},
    {"MODE", "QMB", "TimeUS,Mode,ModeNum"},
    {"EV", "QB", "TimeUS,Id"},
    {"ERR", "QBB", "TimeUS,Subsys,ECode"},
    {"CMD", "QHHHffffLLfB", "TimeUS,CTot,CNum,CId,Prm1,Prm2,Prm3,Prm4,Lat,Lng,Alt,Frame"},
    {"ATT", "Qffffff", "TimeUS,DesRoll,Roll,DesPitch,Pitch,DesYaw,Yaw", "sddddhh", "F000000"},
    {"POS", "QLLff", "TimeUS,Lat,Lng,Alt,RelHomeAlt", "sDUmm", "FGG00"},
    {"CTUN", "Qffffh", "TimeUS,ThO,DAlt,Alt,BAlt,CRt", "s-mmmn", "F-000B"},
    {"RCOU", "QHHHH", "TimeUS,C1,C2,C3,C4", "sYYYY", "F----"},
    {"RCIN", "QHHHH", "TimeUS,C1,C2,C3,C4", "sYYYY", "F----"},
    {"VIBE", "QBfffI", "TimeUS,IMU,VibeX,VibeY,VibeZ,Clip", "s#ooo-", "F-000-"},
    {"XKF4", "QBffffb", "TimeUS,C,SV,SP,SH,SM,PI", "s#-----", "F------"},
    {"GPS", "QBBIHBfLLff", "TimeUS,I,Status,GMS,GWk,NSats,HDop,Lat,Lng,Alt,Spd", "s#-s-S-DUmn",
     "F--C-0-GG00"},
    {"MAG", "QBhhh", "TimeUS,I,MagX,MagY,MagZ", "s#GGG", "F-CCC"},
    {"BAT", "QBfffB", "TimeUS,Inst,Volt,Curr,CurrTot,RemPct", "s#vAa%", "F-00C0"},
    {"POWR", "Qf", "TimeUS,Vcc", "sv", "F0"},
};

double compass_degrees(double yaw) { return std::fmod(degrees(yaw) + 360, 360); }

class DataflashLog final : public OnboardLog {
 public:
  DataflashLog(const Autopilot& autopilot, const Board& board)
      : OnboardLog(autopilot, board.boot_time) {
    for (const auto& definition : dataflash_types)
      types_[definition.name] = writer_.define(definition).value();
    write("MSG", ardupilot_banner);
    if (board.id) write("MSG", std::string_view(ardupilot_board_text(*board.id)));
    for_each_setting(
        FlightStack::ardupilot, autopilot.settings,
        [&](std::string_view name, double value, bool) { write("PARM", name, value); });
    for (std::size_t i = 0; i < autopilot.mission().items().size(); ++i) write_item(i);
    on_mode(autopilot.mode());
  }

  void sample() override {
    const Estimate& e = autopilot_.estimate();
    const Control& control = autopilot_.control();
    const Readings& r = autopilot_.readings();
    const Place place = autopilot_.place();
    write("ATT", degrees(control.attitude.roll()), degrees(e.attitude.roll()),
          degrees(control.attitude.pitch()), degrees(e.attitude.pitch()),
          compass_degrees(control.attitude.yaw()), compass_degrees(e.attitude.yaw()));
    write("POS", place.latitude, place.longitude, place.altitude, autopilot_.height_above_home());
    write("CTUN", control.throttle, -autopilot_.guidance().target().z, -e.position.z, r.height,
          clamp_size(-100 * e.velocity.z, 32000));
    write("RCOU", autopilot_.motor_pulse_us(0), autopilot_.motor_pulse_us(1),
          autopilot_.motor_pulse_us(2), autopilot_.motor_pulse_us(3));
    const int stick = autopilot_.has_rc() ? 1500 : 0;
    write("RCIN", stick, stick, stick, stick);
    write("VIBE", 0, r.vibration.x, r.vibration.y, r.vibration.z, r.clipped_samples);
    write("XKF4", 0, e.ratios.velocity, e.ratios.position, e.ratios.height, e.ratios.compass, 0);
    write("MAG", 0, r.field.x, r.field.y, r.field.z);
    write("BAT", 0, r.voltage, r.current, autopilot_.used_mah(), 100 * autopilot_.charge());
    write("POWR", r.board_voltage);
    write_gps(r.gps);
  }

  void on_text(msg::MavSeverity /*severity*/, std::string_view text) override {
    write("MSG", text.substr(0, 64));
  }
  void on_trouble(Subsystem subsystem, bool is_present) override {
    write("ERR", static_cast<int>(subsystem), is_present ? 1 : 0);
  }
  void on_milestone(Milestone milestone) override { write("EV", static_cast<int>(milestone)); }
  void on_mode(Mode mode) override {
    const std::uint32_t number = custom_mode_of(FlightStack::ardupilot, mode);
    write("MODE", number, number);
  }
  void on_item_begun(std::uint16_t index) override { write_item(index); }

 private:
  // A record whose values do not fit its fields, such as an item without a place, is left out.
  template <class... Values>
  void write(std::string_view type, const Values&... values) {
    (void)writer_.write(types_.at(type), {time_us(), log::Value(values)...});
  }

  void write_item(std::size_t index) {
    const autopilot::MissionItems& items = autopilot_.mission().items();
    const auto& p = items[index].params;
    write("CMD", items.size(), index, static_cast<int>(items[index].command), p[0], p[1], p[2],
          p[3], p[4], p[5], p[6], static_cast<int>(items[index].frame));
  }

  void write_gps(const GpsReading& gps) {
    constexpr std::uint64_t gps_epoch_unix_s = 315'964'800;
    constexpr std::uint64_t leap_seconds = 18;
    constexpr std::uint64_t gps_epoch_ms = (gps_epoch_unix_s - leap_seconds) * 1000;
    constexpr std::uint64_t week_ms = 604'800'000;
    const std::uint64_t ms = utc_us() / 1000 - gps_epoch_ms;
    const Place place = autopilot_.site().origin.moved(gps.position);
    write("GPS", 0, gps.has_fix ? 3 : 1, ms % week_ms, ms / week_ms, gps.satellites, gps.hdop,
          place.latitude, place.longitude, place.altitude, gps.velocity.flat().length());
  }

  log::DataflashWriter writer_{bytes_};
  std::map<std::string_view, log::DataflashWriter::Type> types_;
};

}  // namespace

std::unique_ptr<OnboardLog> begin_dataflash_log(const Autopilot& autopilot, const Board& board) {
  return std::make_unique<DataflashLog>(autopilot, board);
}

}  // namespace mavloom::sim
