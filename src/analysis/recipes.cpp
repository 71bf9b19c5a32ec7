#include "analysis/recipes.hpp"

#include <algorithm>
#include <array>

#include "analysis/numbers.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

using Values = std::array<double, 4>;
using Combine = double (*)(const Values&);

double as_is(const Values& v) { return v[0]; }
double if_positive(const Values& v) { return v[0] > 0 ? v[0] : unknown_value; }
double if_not_negative(const Values& v) { return v[0] >= 0 ? v[0] : unknown_value; }
double if_measured(const Values& v) { return v[0] > 0 && v[0] != 65535 ? v[0] : unknown_value; }
double if_below_65535(const Values& v) { return v[0] < 65535 ? v[0] : unknown_value; }
double if_below_255(const Values& v) { return v[0] < 255 ? v[0] : unknown_value; }
double if_percentage(const Values& v) { return v[0] >= 0 && v[0] <= 100 ? v[0] : unknown_value; }
double largest(const Values& v) { return std::max({v[0], v[1], v[2]}); }
double is_zero(const Values& v) { return v[0] == 0 ? 1 : 0; }
double is_set(const Values& v) { return v[0] != 0 || v[1] != 0 ? 1 : 0; }
template <int Value>
double equals(const Values& v) {
  return v[0] == Value ? 1 : 0;
}

bool has_bits(double flags, std::uint32_t mask) {
  return flags >= 0 && flags < 0x1p32 && (static_cast<std::uint32_t>(flags) & mask) != 0;
}
template <std::uint32_t Mask>
double has_flag(const Values& v) {
  return has_bits(v[0], Mask) ? 1 : 0;
}

// Of SYS_STATUS's present, enabled and health.
template <std::uint32_t Mask>
double is_unhealthy(const Values& v) {
  if (!has_bits(v[0], Mask) || !has_bits(v[1], Mask)) return unknown_value;
  return has_bits(v[2], Mask) ? 0 : 1;
}

double magnitude(const Values& v) {
  const double length = std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  return length > 0 ? length : unknown_value;
}
double quaternion_roll(const Values& q) {
  return std::atan2(2 * (q[0] * q[1] + q[2] * q[3]), 1 - 2 * (q[1] * q[1] + q[2] * q[2]));
}
double quaternion_pitch(const Values& q) {
  return std::asin(std::clamp(2 * (q[0] * q[2] - q[3] * q[1]), -1.0, 1.0));
}
double bearing(const Values& v) { return std::atan2(v[1], v[0]); }
double is_off_ground(const Values& v) { return v[0] == 0 ? unknown_value : v[0] != 1 ? 1 : 0; }

// An integer field of the same name holds hundredths, in the logs of some versions.
constexpr double hundredths_if_integer = 0;

enum class Instance : std::uint8_t { first, in_use };

struct Recipe {
  std::string_view message;
  std::string_view fields;
  double scale = 1;
  Combine combine = as_is;
  Autopilot only = Autopilot::unknown;
};

struct Canonical {
  std::string_view id;
  std::string_view unit;
  std::vector<Recipe> recipes;  // The first that gives a reading is taken.
  Instance instance = Instance::first;
};

constexpr std::string_view q = "q[0] q[1] q[2] q[3]";
constexpr std::string_view q_d = "q_d[0] q_d[1] q_d[2] q_d[3]";
constexpr std::string_view field_ga = "magnetometer_ga[0] magnetometer_ga[1] magnetometer_ga[2]";
constexpr std::string_view sensor_flags =
    "onboard_control_sensors_present onboard_control_sensors_enabled "
    "onboard_control_sensors_health";
constexpr double rad = degrees_per_radian;

// PX4 writes 0 or NaN for a ratio that is not in use.
Canonical estimator_ratio(std::string_view id, std::string_view variance, std::string_view ratio,
                          std::string_view dataflash, std::string_view ulog) {
  return {id,
          "",
          {{"EKF_STATUS_REPORT", variance},
           {"ESTIMATOR_STATUS", ratio, 1, if_positive},
           {"XKF4", dataflash},
           {"NKF4", dataflash},
           {"EKF4", dataflash},
           {"estimator_status", ulog, 1, if_positive}},
          Instance::in_use};
}

Canonical gps_reading(std::string_view id, std::string_view unit, Recipe tlog, Recipe dataflash,
                      std::vector<Recipe> ulog) {
  tlog.message = "GPS_RAW_INT";
  Canonical canonical{id, unit, {tlog, dataflash}, Instance::in_use};
  for (const std::string_view topic : {"vehicle_gps_position", "sensor_gps"}) {
    for (Recipe& recipe : ulog) {
      recipe.message = topic;
      canonical.recipes.push_back(recipe);
    }
  }
  return canonical;
}

std::vector<Canonical> make_canonicals() {
  Canonical compass_ratio =
      estimator_ratio("estimator.compass", "compass_variance", "mag_ratio", "SM", "mag_test_ratio");
  compass_ratio.recipes.push_back({"EKF4", "SMX SMY SMZ", 1, largest});
  compass_ratio.recipes.push_back({"estimator_status", "hdg_test_ratio", 1, if_positive});
  // clang-format off
  return {
    {"armed", "", {{"HEARTBEAT", "base_mode", 1, has_flag<128>}, {"STAT", "Armed"},
                   {"actuator_armed", "armed"}, {"vehicle_status", "arming_state", 1, equals<2>}}},
    {"flying", "", {{"EXTENDED_SYS_STATE", "landed_state", 1, is_off_ground}, {"STAT", "isFlying"},
                    {"vehicle_land_detected", "landed", 1, is_zero}}},
    {"roll", "deg", {{"ATTITUDE", "roll", rad}, {"ATT", "Roll"}, {"ANG", "Roll"},
                     {"ATTITUDE_QUATERNION", "q1 q2 q3 q4", rad, quaternion_roll},
                     {"vehicle_attitude", q, rad, quaternion_roll}}},
    {"pitch", "deg", {{"ATTITUDE", "pitch", rad}, {"ATT", "Pitch"}, {"ANG", "Pitch"},
                      {"ATTITUDE_QUATERNION", "q1 q2 q3 q4", rad, quaternion_pitch},
                      {"vehicle_attitude", q, rad, quaternion_pitch}}},
    {"target.roll", "deg", {{"ATTITUDE_TARGET", q, rad, quaternion_roll},
                            {"ATT", "DesRoll"}, {"ATT", "RollIn"}, {"ANG", "DesRoll"},
                            {"vehicle_attitude_setpoint", q_d, rad, quaternion_roll}}},
    {"target.pitch", "deg", {{"ATTITUDE_TARGET", q, rad, quaternion_pitch},
                             {"ATT", "DesPitch"}, {"ATT", "PitchIn"}, {"ANG", "DesPitch"},
                             {"vehicle_attitude_setpoint", q_d, rad, quaternion_pitch}}},
    {"navigation.roll", "deg", {{"NAV_CONTROLLER_OUTPUT", "nav_roll"}}},
    {"navigation.pitch", "deg", {{"NAV_CONTROLLER_OUTPUT", "nav_pitch"}}},
    {"height", "m", {{"GLOBAL_POSITION_INT", "relative_alt", 1e-3}, {"VFR_HUD", "alt"},
                     {"CTUN", "Alt"}, {"POS", "RelHomeAlt"}, {"POS", "RelAlt"}, {"CTUN", "BarAlt"},
                     {"BARO", "Alt"}, {"GPS", "RelAlt"}, {"vehicle_local_position", "z", -1},
                     {"vehicle_global_position", "alt"}}},
    {"climb", "m/s", {{"VFR_HUD", "climb"}, {"GLOBAL_POSITION_INT", "vz", -0.01},
                      {"CTUN", "CRt", hundredths_if_integer}, {"CTUN", "CRate", 0.01},
                      {"vehicle_local_position", "vz", -1}}},
    {"throttle", "%", {{"VFR_HUD", "throttle"}, {"CTUN", "ThO", 100}, {"CTUN", "ThrOut", 0.1},
                       {"vehicle_thrust_setpoint", "xyz[2]", -100},
                       {"actuator_controls_0", "control[3]", 100}}},
    {"vibration", "m/s^2", {{"VIBRATION", "vibration_z", 1, as_is, Autopilot::px4},
                            {"VIBRATION", "vibration_x vibration_y vibration_z", 1, largest},
                            {"VIBE", "VibeX VibeY VibeZ", 1, largest},
                            {"vehicle_imu_status", "accel_vibration_metric"},
                            {"estimator_status", "vibe[2]", 1, if_positive}}},
    {"clip_count", "", {{"VIBRATION", "clipping_0"}, {"VIBE", "Clip"}, {"VIBE", "Clip0"},
                        {"vehicle_imu_status", "accel_clipping[0] accel_clipping[1] accel_clipping[2]", 1, largest}}},
    estimator_ratio("estimator.velocity", "velocity_variance", "vel_ratio", "SV", "vel_test_ratio"),
    estimator_ratio("estimator.position", "pos_horiz_variance", "pos_horiz_ratio", "SP", "pos_test_ratio"),
    estimator_ratio("estimator.height", "pos_vert_variance", "pos_vert_ratio", "SH", "hgt_test_ratio"),
    compass_ratio,
    gps_reading("gps.fix", "", {"", "fix_type"}, {"GPS", "Status"}, {{"", "fix_type"}}),
    gps_reading("gps.satellites", "", {"", "satellites_visible", 1, if_below_255}, {"GPS", "NSats"},
                {{"", "satellites_used"}}),
    gps_reading("gps.hdop", "", {"", "eph", 0.01, if_measured}, {"GPS", "HDop", 1, if_positive},
                {{"", "hdop", 1, if_positive}}),
    gps_reading("gps.accuracy", "m", {"", "h_acc", 1e-3, if_positive}, {"GPA", "HAcc", 1, if_positive},
                {{"", "eph", 1, if_positive}}),
    gps_reading("gps.latitude", "deg", {"", "lat", 1e-7}, {"GPS", "Lat"},
                {{"", "latitude_deg"}, {"", "lat", 1e-7}}),
    gps_reading("gps.longitude", "deg", {"", "lon", 1e-7}, {"GPS", "Lng"},
                {{"", "longitude_deg"}, {"", "lon", 1e-7}}),
    gps_reading("gps.speed", "m/s", {"", "vel", 0.01, if_below_65535}, {"GPS", "Spd"}, {{"", "vel_m_s"}}),
    gps_reading("gps.course", "deg", {"", "cog", 0.01, if_below_65535}, {"GPS", "GCrs"},
                {{"", "vel_n_m_s vel_e_m_s", rad, bearing}}),
    {"gps.time", "s", {{"GPS_RAW_INT", "time_usec", 1e-6, if_positive}}},
    {"battery.voltage", "V", {{"SYS_STATUS", "voltage_battery", 1e-3, if_measured},
                              {"BATTERY_STATUS", "voltages[0]", 1e-3, if_measured},
                              {"BAT", "Volt", 1, if_positive},
                              {"CURR", "Volt", hundredths_if_integer, if_positive},
                              {"battery_status", "voltage_v", 1, if_positive}}},
    {"battery.current", "A", {{"SYS_STATUS", "current_battery", 0.01, if_positive},
                              {"BAT", "Curr", 1, if_positive},
                              {"CURR", "Curr", hundredths_if_integer, if_positive},
                              {"battery_status", "current_a", 1, if_positive}}},
    {"battery.charge", "%", {{"SYS_STATUS", "battery_remaining", 1, if_percentage},
                             {"BAT", "RemPct", 1, if_percentage},
                             {"battery_status", "remaining", 100, if_not_negative}}},
    {"supply", "V", {{"POWER_STATUS", "Vcc", 1e-3, if_measured}, {"HWSTATUS", "Vcc", 1e-3, if_measured},
                     {"POWR", "Vcc", 1, if_positive}, {"CURR", "Vcc", 1e-3, if_positive},
                     {"system_power", "voltage5v_v", 1, if_positive},
                     {"system_power", "voltage5V_v", 1, if_positive}}},
    {"compass.field", "mG", {{"RAW_IMU", "xmag ymag zmag", 1, magnitude},
                             {"HIGHRES_IMU", "xmag ymag zmag", 1000, magnitude},
                             {"SCALED_IMU", "xmag ymag zmag", 1, magnitude},
                             {"MAG", "MagX MagY MagZ", 1, magnitude},
                             {"vehicle_magnetometer", field_ga, 1000, magnitude},
                             {"sensor_combined", field_ga, 1000, magnitude}}},
    {"compass.unhealthy", "", {{"SYS_STATUS", sensor_flags, 1, is_unhealthy<4>}, {"MAG", "Health", 1, is_zero}}},
    {"rc.lost", "", {{"SYS_STATUS", sensor_flags, 1, is_unhealthy<0x10000>}, {"RCI2", "Flags", 1, has_flag<2>},
                     {"failsafe_flags", "manual_control_signal_lost"}, {"vehicle_status", "rc_signal_lost"},
                     {"input_rc", "rc_lost rc_failsafe", 1, is_set}}},
    {"rc.throttle", "us", {{"RC_CHANNELS", "chan3_raw", 1, if_measured}, {"RCIN", "C3", 1, if_positive},
                           {"RCIN", "Chan3", 1, if_positive}}},
    {"link.lost", "", {{"failsafe_flags", "gcs_connection_lost"}, {"vehicle_status", "gcs_connection_lost"},
                       {"vehicle_status", "data_link_lost"}}},
    {"failsafe", "", {{"HEARTBEAT", "system_status", 1, equals<5>}, {"vehicle_status", "failsafe"}}},
  };
  // clang-format on
}

const std::vector<Canonical>& canonicals() {
  static const std::vector<Canonical> all = make_canonicals();
  return all;
}

// No sensor or counter gives more. A larger number would swallow the others in a sum.
constexpr double max_reading = 1e13;

constexpr std::string_view instance_columns[] = {"I", "IMU", "C", "Inst", "Instance"};

class SignalReader {
 public:
  SignalReader(const Stretch& stretch, Autopilot autopilot)
      : stretch_(stretch), autopilot_(autopilot) {}

  std::optional<Signal> read(const Canonical& canonical) {
    for (const Recipe& recipe : canonical.recipes) {
      if (recipe.only != Autopilot::unknown && recipe.only != autopilot_) continue;
      Signal signal{std::string(canonical.id),
                    std::string(canonical.unit),
                    {stretch_.content().index, std::string(recipe.message)}};
      for (const std::string_view field : base::split(recipe.fields, ' ')) {
        signal.origin.fields.emplace_back(field);
      }
      fill(signal, recipe, rows_of(recipe.message, canonical.instance));
      if (first_where(signal.points, is_known) != nullptr) return signal;
    }
    return std::nullopt;
  }

 private:
  static void fill(Signal& signal, const Recipe& recipe, const std::vector<Row>& rows) {
    const log::Table* table = nullptr;
    std::vector<const log::Column*> columns;
    double scale = recipe.scale;
    for (const Row& row : rows) {
      if (row.table != table) {
        table = row.table;
        columns.clear();
        for (const std::string& field : signal.origin.fields)
          columns.push_back(table->column(field));
        if (std::ranges::count(columns, nullptr) > 0) return signal.points.clear();
        const log::Field& field = *columns[0]->element.field;
        const bool is_whole = field.type < log::FieldType::float16 && field.divisor == 1;
        if (recipe.scale == hundredths_if_integer) scale = is_whole ? 0.01 : 1;
        signal.points.reserve(rows.size());
      }
      Values values{};
      for (std::size_t i = 0; i < columns.size(); ++i)
        values[i] = number_at(*columns[i], row.index);
      const double value = recipe.combine(values) * scale;
      signal.points.push_back(row.point(std::abs(value) <= max_reading ? value : unknown_value));
    }
  }

  const std::vector<Row>& rows_of(std::string_view message, Instance instance) {
    const auto [found, is_new] = rows_.try_emplace({message, instance});
    if (is_new) found->second = choose_rows(message, instance);
    return found->second;
  }

  // A standby estimator or a second GPS may be bad without effect.
  std::vector<Row> choose_rows(std::string_view message, Instance instance) {
    const std::vector<const log::Table*> tables = stretch_.tables(message);
    if (tables.empty()) return {};
    if (instance == Instance::in_use) {
      if (auto used = rows_in_use(message, *tables.front()); !used.empty()) return used;
    }
    std::vector<Row> rows = stretch_.rows(*tables.front());
    if (tables.front()->type->instance_field != nullptr) return rows;
    for (const std::string_view name : instance_columns) {
      const log::Column* column = tables.front()->column(name);
      if (column != nullptr)
        std::erase_if(rows, [&](const Row& row) { return number_at(*column, row.index) != 0; });
    }
    return rows;
  }

  std::vector<Row> rows_in_use(std::string_view message, const log::Table& first) {
    std::vector<Point> choices;
    if (message == "estimator_status") {
      for (const Row& row : stretch_.rows("estimator_selector_status")) {
        choices.push_back(row.point(row["primary_instance"]));
      }
    }
    const bool names_primary = first.column("PI") != nullptr;
    if (choices.empty() && !names_primary && first.column("U") == nullptr) return {};
    std::vector<Row> rows = stretch_.rows(message);
    std::size_t choice = 0;
    std::erase_if(rows, [&](const Row& row) {
      if (choices.empty())
        return names_primary ? row["PI"] != std::fmax(row["C"], 0) : row["U"] == 0;
      while (choice + 1 < choices.size() && choices[choice + 1].time <= row.time) ++choice;
      return choices[choice].value != static_cast<double>(row.table->instance);
    });
    return rows;
  }

  const Stretch& stretch_;
  Autopilot autopilot_;
  std::map<std::pair<std::string_view, Instance>, std::vector<Row>> rows_;
};

// ArduCopter gives its target in two messages, and a ground station may ask for either.
void choose_target(Signals& signals, Autopilot autopilot) {
  for (const std::string axis : {"roll", "pitch"}) {
    auto other = signals.extract("navigation." + axis);
    if (other.empty() || autopilot == Autopilot::px4) continue;
    Signal& target = signals["target." + axis];
    if (other.mapped().points.size() * 4 <= target.points.size() * 5) continue;
    target = std::move(other.mapped());
    target.id = "target." + axis;
  }
}

// Before 1.13 PX4 gave vibration as a change of velocity over one step of 4 ms.
void convert_old_px4_vibration(Signals& signals, const std::string& firmware) {
  const auto found = signals.find("vibration");
  if (found == signals.end()) return;
  const std::vector<std::string_view> parts = base::split(firmware, '.');
  const bool is_old = parts.size() > 2 && parts[0] == "PX4 1" && base::parse_integer(parts[1]) < 13;
  if (!is_old && found->second.origin.message != "estimator_status") return;
  for (Point& point : found->second.points) point.value /= 0.004;
}

}  // namespace

std::vector<std::string> wanted_names() {
  // What is read by name elsewhere: clocks, instances, motors, modes, events and missions.
  std::vector<std::string> names = {"HEARTBEAT",
                                    "SERVO_OUTPUT_RAW",
                                    "MISSION_ITEM",
                                    "MISSION_ITEM_INT",
                                    "MISSION_ITEM_REACHED",
                                    "SYSTEM_TIME.time_boot_ms",
                                    "RCOU",
                                    "EV",
                                    "ERR",
                                    "ARM",
                                    "MODE",
                                    "CMD",
                                    "actuator_motors.control",
                                    "actuator_outputs.output",
                                    "vehicle_status.nav_state",
                                    "mission_result.seq_reached",
                                    "navigator_mission_item",
                                    "estimator_selector_status.primary_instance"};
  const auto add = [&](std::string_view message, std::string_view field) {
    std::string name = std::string(message) + '.' + std::string(field);
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  };
  for (const Canonical& canonical : canonicals()) {
    for (const Recipe& recipe : canonical.recipes) {
      for (const std::string_view field : base::split(recipe.fields, ' '))
        add(recipe.message, field);
      for (const std::string_view field : {"time_boot_ms", "time_usec"}) add(recipe.message, field);
      if (recipe.message.size() > 4) continue;  // Not a DataFlash name.
      for (const std::string_view field : instance_columns) add(recipe.message, field);
      for (const std::string_view field : {"PI", "U"}) add(recipe.message, field);
    }
  }
  return names;
}

Signals read_signals(const Stretch& stretch, const Session& session) {
  Signals signals;
  SignalReader reader(stretch, session.autopilot);
  for (const Canonical& canonical : canonicals()) {
    if (auto signal = reader.read(canonical)) signals.emplace(canonical.id, std::move(*signal));
  }
  choose_target(signals, session.autopilot);
  if (session.autopilot == Autopilot::px4) convert_old_px4_vibration(signals, session.firmware);
  // Other vehicles' throttles have other scales, and say nothing of being in the air.
  if (session.vehicle != VehicleKind::multicopter && session.vehicle != VehicleKind::helicopter) {
    signals.erase("throttle");
  }
  return signals;
}

}  // namespace mavloom::analysis
