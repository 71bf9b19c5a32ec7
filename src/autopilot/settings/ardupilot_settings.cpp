// The names and values are those of ArduPilot's parameter documentation, from 3.6 to 4.7.

#include <fmt/core.h>

#include <algorithm>

#include "autopilot/settings/setting_reader.hpp"

namespace mavloom::autopilot {
namespace {

using FailsafeEffect = FailsafeSetting::Effect;

constexpr FailsafeChoice no_reaction{0, "it does nothing", FailsafeEffect::none};
constexpr FailsafeChoice only_reports{0, "it only reports", FailsafeEffect::none};

constexpr FailsafeChoice copter_rc_actions[] = {no_reaction,       {1, "it returns"},
                                                {3, "it lands"},   {4, "it returns"},
                                                {5, "it returns"}, {7, "it brakes"}};
constexpr FailsafeChoice copter_station_actions[] = {
    no_reaction, {1, "it returns"}, {3, "it returns"}, {4, "it returns"}, {5, "it lands"}};
constexpr FailsafeChoice copter_battery_actions[] = {
    only_reports,      {1, "it lands"},   {2, "it returns"},
    {3, "it returns"}, {4, "it returns"}, {5, "it stops its motors", FailsafeEffect::drops}};
constexpr FailsafeChoice plane_rc_switches[] = {no_reaction,
                                                {2, "it ignores the loss", FailsafeEffect::none}};
// After a long loss, 0 goes on with a mission, and returns from any other mode.
constexpr FailsafeChoice plane_long_actions[] = {{0, "it returns, or goes on with a mission"},
                                                 {1, "it returns"},
                                                 {2, "it glides"},
                                                 {3, "it opens its parachute"},
                                                 {4, "it flies its mission"},
                                                 {5, "it lands"}};
constexpr FailsafeChoice plane_battery_actions[] = {
    only_reports,
    {1, "it returns"},
    {2, "it lands"},
    {3, "it ends the flight", FailsafeEffect::drops},
    {4, "it lands"}};
constexpr FailsafeChoice rover_actions[] = {
    only_reports, {1, "it returns"}, {2, "it stops"}, {3, "it returns"}, {4, "it returns"}};
constexpr FailsafeChoice on_or_off[] = {no_reaction};
constexpr FailsafeChoice fence_actions[] = {only_reports, {1, "it returns"}};

// The bits of ARMING_CHECK and ARMING_SKIPCHK, from bit 1. Later ones are for optional equipment.
constexpr std::string_view arming_check_names[] = {
    "barometer",     "compass", "GPS lock", "inertial sensors", "parameters",    "RC",
    "board voltage", "battery", "airspeed", "logging",          "safety switch", "GPS set-up",
    "system",        "mission"};

void read_skipped_checks(const SettingReader& reader, FlightSettings& settings) {
  const auto mask = reader.find({"ARMING_SKIPCHK", "ARMING_CHECK"});
  if (!mask) return;
  const bool names_skipped = mask->name == "ARMING_SKIPCHK";
  if (!names_skipped && mask->has_bit(0)) return;
  unsigned bit = 1;
  for (const std::string_view name : arming_check_names) {
    const bool exists = name != "airspeed" || settings.firmware == Firmware::plane;
    if (mask->has_bit(bit++) == names_skipped && exists) settings.skipped_checks.emplace_back(name);
  }
  settings.how_to_restore_checks = fmt::format("set {} to {}", mask->name, names_skipped ? 0 : 1);
}

// On a plane and a rover, one parameter switches a failsafe on and another chooses its action.
FailsafeSetting switched_action(const FailsafeSetting& on, const FailsafeSetting& action) {
  return on.effect == FailsafeEffect::protects ? action : on;
}

void read_link_failsafes(const SettingReader& reader, FlightSettings& settings) {
  FailsafeSetting& rc = settings.rc_failsafe;
  FailsafeSetting& station = settings.station_failsafe;
  if (settings.firmware == Firmware::plane) {
    const FailsafeSetting action = reader.failsafe("FS_LONG_ACTN", plane_long_actions, 1);
    rc = switched_action(reader.failsafe("THR_FAILSAFE", plane_rc_switches, 1), action);
    station = switched_action(reader.failsafe("FS_GCS_ENABL", on_or_off, 1), action);
  } else if (settings.firmware == Firmware::rover) {
    const FailsafeSetting action = reader.failsafe("FS_ACTION", rover_actions, 2);
    rc = switched_action(reader.failsafe("FS_THR_ENABLE", on_or_off, 1), action);
    station = switched_action(reader.failsafe("FS_GCS_ENABLE", on_or_off, 1), action);
  } else if (settings.firmware == Firmware::copter) {
    rc = reader.failsafe("FS_THR_ENABLE", copter_rc_actions, 1);
    station = reader.failsafe("FS_GCS_ENABLE", copter_station_actions, 1);
  } else {
    const bool is_sub = settings.firmware == Firmware::sub;
    rc = reader.failsafe(is_sub ? "FS_PILOT_INPUT" : "FS_THR_ENABLE", on_or_off, 1);
    station = reader.failsafe("FS_GCS_ENABLE", on_or_off, 1);
  }
}

FailsafeSetting battery_action(const SettingReader& reader, Firmware firmware,
                               const std::string& name) {
  if (firmware == Firmware::copter) return reader.failsafe(name, copter_battery_actions, 2);
  if (firmware == Firmware::plane) return reader.failsafe(name, plane_battery_actions, 1);
  if (firmware == Firmware::rover) return reader.failsafe(name, rover_actions, 2);
  return reader.failsafe(name, on_or_off, 1);
}

// The types of BATT_MONITOR for a fuel flow, a fuel level by PWM, a generator's tank, an analogue
// fuel level and an injected engine. They report a fixed 1 V, or the voltage of their sensor.
constexpr double fuel_monitor_types[] = {11, 12, 18, 24, 27};

BatterySetting read_battery_setting(const SettingReader& reader, Firmware firmware, int id,
                                    const std::string& prefix) {
  BatterySetting battery{.id = id, .lowest_v_name = prefix + "LOW_VOLT"};
  battery.is_fuel_tank =
      std::ranges::count(fuel_monitor_types, reader.value_or(prefix + "MONITOR", 0)) > 0;
  const auto limit = [&](const char* suffix) { return reader.value_or(prefix + suffix, 0); };
  for (const char* suffix : {"LOW_VOLT", "CRT_VOLT", "ARM_VOLT"}) {
    if (limit(suffix) <= battery.lowest_v) continue;
    battery.lowest_v = limit(suffix);
    battery.lowest_v_name = prefix + suffix;
  }
  const double reserve_mah = std::max({limit("LOW_MAH"), limit("CRT_MAH"), limit("ARM_MAH")});
  if (const double capacity_mah = limit("CAPACITY"); capacity_mah > 0)
    battery.lowest_percent = 100 * reserve_mah / capacity_mah;

  // An action counts only if a voltage or a charge is set for its level.
  const FailsafeSetting low = battery_action(reader, firmware, prefix + "FS_LOW_ACT");
  const FailsafeSetting critical = battery_action(reader, firmware, prefix + "FS_CRT_ACT");
  const bool has_low_level = limit("LOW_VOLT") > 0 || limit("LOW_MAH") > 0;
  const bool has_critical_level = limit("CRT_VOLT") > 0 || limit("CRT_MAH") > 0;
  const bool acts_when_low = has_low_level && low.effect != FailsafeEffect::none;
  if (!acts_when_low && has_critical_level && critical.effect != FailsafeEffect::none) {
    battery.failsafe = critical;
  } else if (has_low_level || low.effect == FailsafeEffect::unknown) {
    battery.failsafe = low;
  } else {
    battery.failsafe = {
        FailsafeEffect::none,
        fmt::format("it does nothing ({0}LOW_VOLT and {0}LOW_MAH are 0)", prefix),
        fmt::format("set {}{}{}{}", prefix,
                    battery.is_fuel_tank ? "LOW_MAH to this tank's reserve in millilitres"
                                         : "LOW_VOLT for this pack",
                    low.remedy.empty() ? "" : ", and ", low.remedy)};
  }
  return battery;
}

void read_battery_settings(const SettingReader& reader, FlightSettings& settings) {
  constexpr int max_batteries = 9;
  constexpr unsigned internal_use_only_bit = 8;  // Such a battery is not reported to a station.
  for (int id = 0; id < max_batteries; ++id) {
    const std::string prefix = id == 0 ? "BATT_" : fmt::format("BATT{}_", id + 1);
    const auto monitor = reader.find({prefix + "MONITOR"});
    if (!monitor) continue;
    if (!settings.batteries) settings.batteries.emplace();
    if (monitor->value == 0) continue;
    const auto options = reader.find({prefix + "OPTIONS"});
    if (options && options->has_bit(internal_use_only_bit)) continue;
    settings.batteries->push_back(read_battery_setting(reader, settings.firmware, id, prefix));
  }
}

std::optional<FenceSetting> read_ardupilot_fence(const SettingReader& reader, Firmware firmware) {
  constexpr unsigned ceiling_bit = 0;
  constexpr unsigned circle_bit = 1;
  constexpr unsigned shapes_bit = 2;
  constexpr unsigned floor_bit = 3;
  constexpr unsigned union_option_bit = 1;
  const auto enable = reader.find({"FENCE_ENABLE"});
  FenceSetting fence{.is_enabled = reader.value_or("FENCE_AUTOENABLE", 0) != 0,
                     .breach = reader.failsafe("FENCE_ACTION", fence_actions, 1),
                     .how_to_enable = "set FENCE_ENABLE to 1, and choose its parts in FENCE_TYPE"};
  // Before 4.1, a plane had a polygon that was on if an action was chosen.
  if (!enable && firmware == Firmware::plane && fence.breach.effect != FailsafeEffect::unknown) {
    fence.is_enabled = fence.breach.effect != FailsafeEffect::none;
    fence.how_to_enable = "upload a fence, and set FENCE_ACTION";
    return fence;
  }
  // The firmware for a small board may be built without a fence.
  if (!enable) return FenceSetting{.how_to_enable = "install a firmware that has a fence"};
  fence.is_enabled = fence.is_enabled || enable->value != 0;
  if (!fence.is_enabled) return fence;

  const auto type = reader.find({"FENCE_TYPE"});
  const auto radius = reader.find({"FENCE_RADIUS"});
  const auto ceiling = reader.find({"FENCE_ALT_MAX"});
  const auto options = reader.find({"FENCE_OPTIONS"});
  const double ceiling_datum = reader.value_or("FENCE_ALT_MAX_TP", 1);
  if (!type) return std::nullopt;
  fence.uses_stored_shapes = type->has_bit(shapes_bit);
  fence.joins_inclusions = options && options->has_bit(union_option_bit);
  if (radius && type->has_bit(circle_bit)) fence.radius_m = radius->value;
  if (ceiling && type->has_bit(ceiling_bit)) fence.ceiling_m = ceiling->value;
  if (type->has_bit(floor_bit)) {
    const auto floor = reader.find({"FENCE_ALT_MIN"});
    if (reader.value_or("FENCE_ALT_MIN_TP", 1) == 1 && floor) fence.floor_m = floor->value;
  }
  if (ceiling_datum == 0) fence.ceiling_frame = msg::MavFrame::global;
  if (ceiling_datum == 3) fence.ceiling_frame = msg::MavFrame::global_terrain_alt;
  return fence;
}

std::optional<LogSetting> read_ardupilot_log(const SettingReader& reader) {
  constexpr unsigned file_bit = 0;
  constexpr unsigned flash_bit = 2;
  const auto backends = reader.find({"LOG_BACKEND_TYPE"});
  const auto mask = reader.find({"LOG_BITMASK"});
  if (!backends || !mask) return std::nullopt;
  LogSetting log{.mask_name = "LOG_BITMASK", .mask = mask->bits()};
  if (!backends->has_bit(file_bit) && !backends->has_bit(flash_bit)) {
    log.why_no_log = backends->text();
    log.remedy = "set LOG_BACKEND_TYPE to 1 for a card, or 4 for a flash chip, and reboot";
    return log;
  }
  log.rate_limit_name = backends->has_bit(file_bit) ? "LOG_FILE_RATEMAX" : "LOG_BLK_RATEMAX";
  log.rate_limit_hz = std::max(reader.value_or(log.rate_limit_name, 0), 0.0);
  return log;
}

}  // namespace

void read_ardupilot_settings(const SettingReader& reader, FlightSettings& settings) {
  read_skipped_checks(reader, settings);
  if (const auto gps = reader.find({"GPS1_TYPE", "GPS_TYPE"})) settings.has_gps = gps->value != 0;
  const auto second_gps = reader.find({"GPS2_TYPE", "GPS_TYPE2"});
  settings.has_second_gps = second_gps && second_gps->value != 0;
  if (settings.has_second_gps) settings.has_gps = true;
  settings.ignores_compass =
      reader.value_or("COMPASS_USE", 1) == 0 &&
      reader.value_or("COMPASS_USE2", 0) + reader.value_or("COMPASS_USE3", 0) == 0;
  if (reader.value_or("COMPASS_ENABLE", 1) == 0) settings.ignores_compass = true;
  read_battery_settings(reader, settings);
  read_link_failsafes(reader, settings);
  settings.fence = read_ardupilot_fence(reader, settings.firmware);
  settings.mission.lacks_terrain_data = reader.value_or("TERRAIN_ENABLE", 0) == 0;
  settings.log = read_ardupilot_log(reader);
}

}  // namespace mavloom::autopilot
