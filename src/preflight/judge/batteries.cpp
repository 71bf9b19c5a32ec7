#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mavloom/autopilot/prearm.hpp"
#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {
namespace {

constexpr const char* change_battery = "charge or change it";

struct PackReading {
  double volts = 0;
  std::optional<double> percent;
  bool is_called_low = false;
  bool has_fault = false;
};

std::optional<double> if_percentage(int percent) {
  return percent >= 0 && percent <= 100 ? std::optional<double>(percent) : std::nullopt;
}

std::optional<PackReading> read_pack(const Survey& survey, int id) {
  const auto found = survey.batteries.find(id);
  if (found == survey.batteries.end()) {
    // With several batteries, SYS_STATUS may be about any of them.
    if (id != 0 || !survey.batteries.empty() || !survey.status.battery_v) return std::nullopt;
    return PackReading{*survey.status.battery_v, survey.status.battery_percent};
  }
  using enum msg::MavBatteryChargeState;
  const msg::BatteryStatus& battery = found->second;
  const msg::MavBatteryChargeState state = battery.charge_state;
  return PackReading{
      autopilot::pack_voltage(battery), if_percentage(battery.battery_remaining),
      state == low || state == critical || state == emergency,
      state == failed || state == unhealthy || battery.fault_bitmask != msg::MavBatteryFault{}};
}

// ArduPilot counts the charge down from 100% at each boot, so only the voltage shows a pack that
// was plugged in empty. The cells are the fewest that could give it, so no cell is judged too low.
void judge_cells(const autopilot::BatterySetting& setting, double volts, bool is_aircraft,
                 ItemBuilder& item) {
  constexpr double fullest_cell_v = 4.36;
  constexpr double low_cell_v = 3.6;
  constexpr double empty_cell_v = 3.3;
  // ArduCopter's default of 10.5 V, which is meant for three cells, must not pass for four.
  constexpr double lowest_useful_limit_v = 2.7;
  // Below this, what has a limit of its own is one cell, a receiver's pack or a regulator.
  constexpr double lowest_of_two_cells_v = 6;
  const double cells = std::ceil(volts / fullest_cell_v);
  if (setting.lowest_v >= (volts < lowest_of_two_cells_v ? 1 : cells) * lowest_useful_limit_v)
    return;
  if (setting.lowest_v > 0) {
    item.add(CheckState::warning,
             fmt::format("{} is {:.4g} V, too low to protect a pack of {:g} lithium cells",
                         setting.lowest_v_name, setting.lowest_v, cells),
             fmt::format("set {} for this pack", setting.lowest_v_name));
  }
  if (volts / cells >= low_cell_v) return;
  item.add(volts / cells < empty_cell_v && is_aircraft ? CheckState::fail : CheckState::warning,
           fmt::format("as a lithium pack, it has at most {:.2f} V a cell", volts / cells),
           fmt::format("{}; for another chemistry, set {}", change_battery, setting.lowest_v_name));
}

void judge_pack(const Survey& survey, const autopilot::BatterySetting& setting, ItemBuilder item) {
  constexpr double usual_reserve_percent = 15;  // PX4's default BAT_LOW_THR.
  constexpr double half_percent = 50;
  const std::optional<PackReading> pack = read_pack(survey, setting.id);
  if (!pack) {
    return item.add(CheckState::unknown, "no reading of it came",
                    "check that it and its monitor are connected");
  }
  if (pack->volts <= 0 && !setting.is_fuel_tank)
    return item.add(CheckState::fail, "it reads 0 V",
                    "check that it and its monitor are connected");

  const char* refill = setting.is_fuel_tank ? "refuel it" : change_battery;
  item.add(CheckState::pass,
           (setting.is_fuel_tank ? "a fuel tank" : fmt::format("{:.2f} V", pack->volts)) +
               (pack->percent ? fmt::format(", {:.0f}%", *pack->percent) : ""));
  const double reserve =
      setting.lowest_percent > 0 ? setting.lowest_percent : usual_reserve_percent;
  if (pack->volts < setting.lowest_v) {
    item.add(CheckState::fail,
             fmt::format("that is below {}, {:.4g} V", setting.lowest_v_name, setting.lowest_v),
             refill);
  } else if (pack->percent && *pack->percent <= reserve) {
    item.add(CheckState::fail, fmt::format("that is within the reserve of {:.0f}%", reserve),
             refill);
  } else if (pack->is_called_low) {
    item.add(CheckState::fail, "the autopilot calls it low", refill);
  } else if (pack->percent && *pack->percent < half_percent) {
    item.add(CheckState::warning, "less than half is left", "keep the flight short");
  }
  if (pack->has_fault)
    item.add(CheckState::fail, "it reports a fault", "change it, or check its monitor");

  const autopilot::VehicleKind kind = survey.status.kind;
  if (!setting.lowest_v_name.empty() && !setting.is_fuel_tank) {
    judge_cells(setting, pack->volts,
                kind != autopilot::VehicleKind::rover && kind != autopilot::VehicleKind::submarine,
                item);
  } else if (!pack->percent) {
    item.add(CheckState::warning, "it gives no charge to judge it by", "check it by hand");
  }
}

}  // namespace

void judge_batteries(const Survey& survey, Readiness& readiness) {
  const auto& set_up = survey.settings.value.batteries;
  std::map<int, autopilot::BatterySetting> packs;
  for (const auto& [id, battery] : survey.batteries) {
    if (autopilot::pack_voltage(battery) > 0) packs[id] = {.id = id};
  }
  if (set_up) {
    for (autopilot::BatterySetting each : *set_up) {
      // PX4 numbers a battery on a CAN bus by its node, so it comes under an id that is not set up.
      const auto stranger = std::ranges::find_if(packs, [&](const auto& pack) {
        return pack.second.failsafe.description.empty() &&
               std::ranges::count(*set_up, pack.first, &autopilot::BatterySetting::id) == 0;
      });
      if (!survey.batteries.contains(each.id) && stranger != packs.end()) each.id = stranger->first;
      packs[each.id] = each;
    }
  } else if (packs.empty()) {
    packs[0] = {};
  }
  if (packs.empty()) {
    ItemBuilder(readiness, "battery.1")
        .add(CheckState::warning,
             "no battery monitor is set up, so nothing is known of the battery",
             "check it by hand, and set a monitor up");
  }
  for (const auto& [id, setting] : packs)
    judge_pack(survey, setting, {readiness, fmt::format("battery.{}", id + 1)});
}

}  // namespace mavloom::preflight
