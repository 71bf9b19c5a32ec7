#include "analysis/firmware.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::uint8_t flight_controller_component = 1;

template <class Enum>
Enum byte_as(double value) {
  return static_cast<Enum>(value >= 0 && value <= 255 ? static_cast<int>(value) : 0);
}

}  // namespace

msg::Heartbeat claimed_identity(const Stretch& stretch, const History& history) {
  const Content& content = stretch.content();
  if (content.is_ulog()) {
    return {byte_as<msg::MavType>(history.parameter({"MAV_TYPE"})), msg::MavAutopilot::px4};
  }
  if (!content.is_tlog()) return {msg::MavType::generic, msg::MavAutopilot::ardupilotmega};
  const auto heartbeats = stretch.tables("HEARTBEAT");
  if (heartbeats.empty()) return {};
  const std::vector<Row> rows = stretch.rows(*heartbeats.front());
  const Row last = rows.empty() ? Row{heartbeats.front()} : rows.back();
  return {byte_as<msg::MavType>(last["type"]), byte_as<msg::MavAutopilot>(last["autopilot"])};
}

autopilot::Firmware logged_firmware(const Stretch& stretch, const History& history) {
  using autopilot::Firmware;
  const msg::Heartbeat claimed = claimed_identity(stretch, history);
  if (!autopilot::is_firmware_in_doubt(claimed)) return autopilot::likely_firmware(claimed);

  const log::Summary& summary = stretch.content().summary;
  Firmware firmware = Firmware::unknown;
  const auto consider = [&](Firmware told) {
    if (firmware == Firmware::unknown) firmware = told;
  };
  if (!stretch.content().is_tlog() || summary.vehicle_source == history.session.source) {
    consider(autopilot::firmware_in_banner(summary.firmware));
  }
  for (const Notice& notice : history.session.notices) {
    consider(autopilot::firmware_in_banner(notice.text));
  }
  for (const std::string_view name : autopilot::identifying_parameters) {
    if (is_known(history.parameter({name}))) {
      consider(autopilot::firmware_with_parameter(claimed, name));
    }
  }
  consider(autopilot::likely_firmware(claimed));
  // The summary does not say who sent a message, so it tells only where there is one autopilot.
  const auto autopilots = std::ranges::count_if(summary.senders, [](const auto& sender) {
    return sender.source.component == flight_controller_component;
  });
  if (autopilots == 1) {
    consider(autopilot::firmware_with_streams(claimed, [&](std::string_view message) {
      return std::ranges::count(summary.types, message, &log::Summary::Type::name) > 0;
    }));
  }
  // The banner may have been lost, but only a copter has these.
  if (is_known(history.parameter({"LAND_SPEED", "LAND_SPD_MS"}))) consider(Firmware::copter);
  return firmware;
}

}  // namespace mavloom::analysis
