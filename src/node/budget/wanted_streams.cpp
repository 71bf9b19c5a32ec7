#include <algorithm>
#include <string_view>

#include "mavloom/base/text.hpp"
#include "mavloom/node/budget.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {
namespace {

// What a quadcopter with one GPS and one battery sends of ArduPilot's groups, in any flight mode.
// The others need more equipment, another kind of vehicle, or a calibration under way.
// clang-format off
constexpr std::string_view usual_group_messages[] = {
    "RAW_IMU", "SCALED_IMU2", "SCALED_IMU3", "SCALED_PRESSURE", "SCALED_PRESSURE2", "SYS_STATUS",
    "POWER_STATUS", "MCU_STATUS", "MEMINFO", "MISSION_CURRENT", "GPS_RAW_INT",
    "NAV_CONTROLLER_OUTPUT", "POSITION_TARGET_GLOBAL_INT", "SERVO_OUTPUT_RAW", "RC_CHANNELS",
    "GLOBAL_POSITION_INT", "LOCAL_POSITION_NED", "ATTITUDE", "AHRS2", "ESC_TELEMETRY_1_TO_4",
    "VFR_HUD", "AHRS", "WIND", "SYSTEM_TIME", "TERRAIN_REPORT", "BATTERY_STATUS",
    "EKF_STATUS_REPORT", "VIBRATION",
};
// clang-format on

// The messages that only a group brings in, and that few vehicles send.
std::set<wire::MessageId> rare_group_members(const std::string& list,
                                             const dialect::Dialect& dialect) {
  const auto is_usual = [&](wire::MessageId id) {
    return std::ranges::count(usual_group_messages, dialect.message(id)->name) != 0;
  };
  std::set<wire::MessageId> rare;
  std::set<wire::MessageId> named;
  for (const std::string_view item : base::split(list, ',')) {
    const std::string_view name = base::trim(item.substr(0, item.find_first_of(":=")));
    const auto found = messages_named(name, &dialect).value_or(NamedMessages{});
    // A group without a usual message, such as ADSB, is named only by those who have the equipment.
    const bool has_usual = found.is_group && std::ranges::any_of(found.ids, is_usual);
    for (const wire::MessageId id : found.ids)
      (has_usual && !is_usual(id) ? rare : named).insert(id);
  }
  for (const wire::MessageId id : named) rare.erase(id);
  return rare;
}

}  // namespace

Result<WantedStreams> parse_wanted_streams(const std::vector<std::string>& lists,
                                           const std::string& mode,
                                           const dialect::Dialect& dialect) {
  std::string list;
  for (const std::string& each : lists) list += each + ',';
  const Result<StreamRates> given = parse_rates(list, &dialect);
  if (!given) return fail(given.error());
  WantedStreams wanted{*given, rare_group_members(list, dialect)};
  if (mode.empty()) return wanted;
  return find_mode(mode, &dialect).map([&](const StreamMode& found) {
    wanted.rates = rates_for(found, {.streams = *given});
    for (const auto& [id, rate] : found.streams) wanted.rare.erase(id);
    return wanted;
  });
}

}  // namespace mavloom::node
