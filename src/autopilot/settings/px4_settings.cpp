// The names and values are those of PX4's parameter reference, from 1.12 to 1.18.

#include <fmt/core.h>

#include <algorithm>

#include "autopilot/settings/setting_reader.hpp"

namespace mavloom::autopilot {
namespace {

constexpr FailsafeChoice px4_link_actions[] = {
    {0, "it does nothing", FailsafeSetting::Effect::none},
    {1, "it holds"},
    {2, "it returns"},
    {3, "it lands"},
    {5, "it ends the flight", FailsafeSetting::Effect::drops},
    {6, "it disarms", FailsafeSetting::Effect::drops},
    {7, "it holds"}};
constexpr FailsafeChoice px4_battery_actions[] = {
    {0, "it only warns", FailsafeSetting::Effect::none},
    {1, "it returns"},
    {2, "it lands"},
    {3, "it returns, and at last lands"}};
constexpr FailsafeChoice px4_fence_actions[] = {
    {0, "it does nothing", FailsafeSetting::Effect::none},
    {1, "it only warns", FailsafeSetting::Effect::none},
    {2, "it holds"},
    {3, "it returns"},
    {4, "it ends the flight", FailsafeSetting::Effect::drops},
    {5, "it lands"}};

// A circuit breaker switches a check off if it holds its key. Those for USB and the safety switch
// are left out, as PX4 comes with them set.
struct CircuitBreaker {
  std::string_view name;
  double key;
  std::string_view check;
};
constexpr CircuitBreaker circuit_breakers[] = {{"CBRK_SUPPLY_CHK", 894281, "power supply"},
                                               {"CBRK_AIRSPD_CHK", 162128, "airspeed"},
                                               {"CBRK_VELPOSERR", 201607, "position error"}};

void read_circuit_breakers(const SettingReader& reader, FlightSettings& settings) {
  for (const CircuitBreaker& breaker : circuit_breakers) {
    if (reader.value_or(breaker.name, 0) != breaker.key) continue;
    settings.skipped_checks.emplace_back(breaker.check);
    settings.how_to_restore_checks += fmt::format(
        "{}set {} to 0", settings.how_to_restore_checks.empty() ? "" : "; ", breaker.name);
  }
}

std::optional<std::vector<BatterySetting>> read_px4_batteries(const SettingReader& reader) {
  constexpr int max_batteries = 3;
  constexpr double no_source = -1;
  const auto low = reader.find({"BAT_LOW_THR"});
  const double lowest_share = std::max(low ? low->value : 0, reader.value_or("COM_ARM_BAT_MIN", 0));
  const FailsafeSetting failsafe = reader.failsafe("COM_LOW_BAT_ACT", px4_battery_actions, 3);
  std::vector<BatterySetting> batteries;
  for (int id = 0; id < max_batteries; ++id) {
    if (reader.value_or(fmt::format("BAT{}_SOURCE", id + 1), id == 0 ? 0 : no_source) != no_source)
      batteries.push_back({.id = id, .lowest_percent = 100 * lowest_share, .failsafe = failsafe});
  }
  return low ? std::optional(batteries) : std::nullopt;
}

std::optional<FenceSetting> read_px4_fence(const SettingReader& reader) {
  FenceSetting fence{.is_enabled = reader.value_or("GF_ACTION", 0) != 0,
                     .breach = reader.failsafe("GF_ACTION", px4_fence_actions, 2),
                     .how_to_enable = "upload a fence, or set GF_MAX_HOR_DIST and GF_MAX_VER_DIST"};
  if (const double radius = reader.value_or("GF_MAX_HOR_DIST", 0); radius > 0)
    fence.radius_m = radius;
  if (const double ceiling = reader.value_or("GF_MAX_VER_DIST", 0); ceiling > 0)
    fence.ceiling_m = ceiling;
  if (fence.breach.effect == FailsafeSetting::Effect::unknown) return std::nullopt;
  if (!fence.is_enabled) fence.how_to_enable = fence.breach.remedy;
  return fence;
}

std::optional<LogSetting> read_px4_log(const SettingReader& reader) {
  constexpr double never_mode = -1;  // SDLOG_BACKEND took its place.
  constexpr double switched_mode = 3;
  const auto mode = reader.find({"SDLOG_MODE"});
  const auto profile = reader.find({"SDLOG_PROFILE"});
  const auto backends = reader.find({"SDLOG_BACKEND"});
  const bool has_no_card = backends && !backends->has_bit(0);
  LogSetting log{.mask_name = "SDLOG_PROFILE", .mask = profile ? profile->bits() : 0};
  if (has_no_card) {
    log.why_no_log = backends->text();
    log.remedy = "set SDLOG_BACKEND to 3, and reboot";
  } else if (!mode || !profile) {
    return std::nullopt;
  } else if (mode->value == never_mode || mode->value == switched_mode) {
    log.why_no_log = mode->text() + (mode->value == never_mode ? "" : ", unless AUX1 is on");
    log.remedy = "set SDLOG_MODE to 0, and reboot";
  }
  return log;
}

}  // namespace

void read_px4_settings(const SettingReader& reader, FlightSettings& settings) {
  constexpr double no_manual_control = 4;
  read_circuit_breakers(reader, settings);
  if (const auto gps = reader.find({"SYS_HAS_GPS"})) settings.has_gps = gps->value != 0;
  settings.batteries = read_px4_batteries(reader);
  settings.rc_failsafe = reader.failsafe("NAV_RCL_ACT", px4_link_actions, 2);
  if (reader.value_or("COM_RC_IN_MODE", 0) == no_manual_control) {
    settings.rc_failsafe = {FailsafeSetting::Effect::none,
                            "it does nothing, as it takes no RC (COM_RC_IN_MODE is 4)",
                            "set COM_RC_IN_MODE to 0 if a pilot is to be able to take over"};
  }
  settings.station_failsafe = reader.failsafe("NAV_DLL_ACT", px4_link_actions, 2);
  settings.fence = read_px4_fence(reader);

  const double demand = reader.value_or("MIS_TKO_LAND_REQ", 0);
  const bool has_older_demand = reader.value_or("MIS_TAKEOFF_REQ", 0) != 0;
  settings.mission = {.needs_takeoff = demand == 1 || demand == 3 || has_older_demand,
                      .needs_landing = demand == 2 || demand == 3,
                      .needs_both_or_neither = demand == 4 || demand == 5};
  settings.log = read_px4_log(reader);
}

}  // namespace mavloom::autopilot
