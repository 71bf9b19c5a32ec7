#include "app/terminal/status_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

using StatusRow = std::array<std::string, 11>;

std::string measured(std::optional<double> reading, int decimals, std::string_view unit) {
  if (!reading) return "-";
  const std::string number = fmt::format("{:.{}f}", *reading, decimals);
  const bool is_minus_zero =
      number.starts_with('-') && number.find_first_of("123456789") == std::string::npos;
  return number.substr(is_minus_zero ? 1 : 0) + std::string(unit);
}

std::string state_cell(const autopilot::VehicleStatus& status) {
  std::string state = !status.armed ? "disarmed" : status.in_air == true ? "flying" : "armed";
  if (!status.shows_arming) state = "-";
  if (!status.failures.empty())
    state += fmt::format(", FAILED: {}", fmt::join(status.failures, ", "));
  return status.in_failsafe ? state + ", FAILSAFE" : state;
}

std::string battery_cell(const autopilot::VehicleStatus& status) {
  if (!status.battery_v) return measured(status.battery_percent, 0, "%");
  const std::string volts = measured(status.battery_v, 1, " V");
  return status.battery_percent ? volts + ' ' + measured(status.battery_percent, 0, "%") : volts;
}

std::string gps_cell(const autopilot::VehicleStatus& status) {
  if (!status.gps_fix) return "-";
  const std::string fix(autopilot::gps_fix_words(*status.gps_fix));
  return status.satellites > 0 ? fmt::format("{}/{}", fix, *status.satellites) : fix;
}

std::string item_cell(const autopilot::VehicleStatus& status) {
  if (status.mission_state == msg::MissionState::no_mission) return "none";
  if (status.mission_state == msg::MissionState::complete) return "done";
  if (!status.mission_item) return "-";
  const std::string item = std::to_string(*status.mission_item);
  return status.mission_last_item ? fmt::format("{}/{}", item, *status.mission_last_item) : item;
}

std::string link_cell(const autopilot::VehicleStatus& status) {
  if (status.is_lost) return fmt::format("SILENT {:.0f} s", status.silent_s);
  if (status.is_high_latency) return fmt::format("high latency, {:.0f} s old", status.silent_s);
  return status.link_loss ? measured(*status.link_loss * 100, 0, "% lost") : "-";
}

StatusRow row_of(const autopilot::VehicleStatus& status) {
  const auto place = status.coordinates();
  return {wire::to_text(status.source),
          status.mode,
          state_cell(status),
          place ? fmt::format("{:.6f} {:.6f}", place->latitude, place->longitude) : "-",
          measured(status.height_m, 1, " m"),
          measured(status.ground_speed_m_s, 1, " m/s"),
          battery_cell(status),
          gps_cell(status),
          std::string(status.estimator ? to_string(*status.estimator) : "-"),
          item_cell(status),
          link_cell(status)};
}

}  // namespace

std::vector<std::string> status_lines(const std::vector<autopilot::VehicleStatus>& vehicles) {
  std::vector<StatusRow> rows = {{"ID", "MODE", "STATE", "POSITION", "HEIGHT", "SPEED", "BATTERY",
                                  "GPS", "ESTIMATOR", "ITEM", "LINK"}};
  for (const autopilot::VehicleStatus& status : vehicles) rows.push_back(row_of(status));
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    std::size_t start = 0;
    for (const std::string& line : lines)
      start = std::max(start, line.empty() ? 0 : line.size() + 2);
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row] = fmt::format("{:{}}{}", lines[row], start, rows[row][column]);
  }
  const std::size_t texts_each = vehicles.size() == 1 ? 5 : 1;
  for (const autopilot::VehicleStatus& status : vehicles) {
    const std::size_t count = status.texts.size();
    for (std::size_t i = count - std::min(count, texts_each); i < count; ++i) {
      if (lines.size() == rows.size()) lines.emplace_back();
      lines.push_back(fmt::format("{}  {}", wire::to_text(status.source), status.texts[i].text));
    }
  }
  return lines;
}

}  // namespace mavloom::app
