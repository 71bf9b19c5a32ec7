#include "analysis/input/firmware.hpp"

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
  return static_cast<Enum>(value >= 0 && value <= UINT8_MAX ? static_cast<int>(value) : 0);
}

// Tells the frame by ArduCopter's FRAME_CLASS, or by the name that it announces.
std::optional<autopilot::Airframe> copter_frame(const SessionData& session) {
  if (is_known(session.parameter({"H_COL_MAX"}))) return {{autopilot::VehicleKind::helicopter}};
  if (const auto frame = autopilot::copter_airframe(session.parameter({"FRAME_CLASS"}))) {
    return frame;
  }
  for (const LoggedNotice& notice : session.report.notices) {
    if (const auto frame = autopilot::copter_airframe_in_text(notice.text)) return frame;
  }
  return std::nullopt;
}

}  // namespace

msg::Heartbeat claimed_identity(const SessionRecords& records, const SessionData& session) {
  const LogContent& content = records.content();
  if (content.is_ulog()) {
    return {byte_as<msg::MavType>(session.parameter({"MAV_TYPE"})), msg::MavAutopilot::px4};
  }
  if (!content.is_tlog()) return {msg::MavType::generic, msg::MavAutopilot::ardupilotmega};
  const auto heartbeats = records.tables("HEARTBEAT");
  if (heartbeats.empty()) return {};
  const std::vector<TimedRow> rows = records.rows(*heartbeats.front());
  const TimedRow last = rows.empty() ? TimedRow{heartbeats.front()} : rows.back();
  return {byte_as<msg::MavType>(last["type"]), byte_as<msg::MavAutopilot>(last["autopilot"])};
}

autopilot::Firmware logged_firmware(const SessionRecords& records, const SessionData& session) {
  using autopilot::Firmware;
  const msg::Heartbeat claimed = claimed_identity(records, session);
  if (!autopilot::is_firmware_in_doubt(claimed)) return autopilot::likely_firmware(claimed);

  const log::Summary& summary = records.content().summary;
  Firmware firmware = Firmware::unknown;
  const auto consider = [&](Firmware told) {
    if (firmware == Firmware::unknown) firmware = told;
  };
  if (!records.content().is_tlog() || summary.vehicle_source == session.report.source) {
    consider(autopilot::firmware_in_banner(summary.firmware));
  }
  for (const LoggedNotice& notice : session.report.notices) {
    consider(autopilot::firmware_in_banner(notice.text));
  }
  for (const std::string_view name : autopilot::identifying_parameters) {
    if (is_known(session.parameter({name}))) {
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
  if (is_known(session.parameter({"LAND_SPEED", "LAND_SPD_MS"}))) consider(Firmware::copter);
  return firmware;
}

void identify_vehicle(const SessionRecords& records, SessionData& session) {
  constexpr double min_rotors = 4;
  constexpr double max_rotors = 12;
  const LogContent& content = records.content();
  SessionReport& report = session.report;
  if (content.summary.vehicle_source == report.source) report.firmware = content.summary.firmware;
  const msg::Heartbeat claimed = claimed_identity(records, session);
  report.autopilot = autopilot::family_of(claimed.autopilot);
  const autopilot::Firmware firmware = logged_firmware(records, session);
  autopilot::Airframe airframe = autopilot::airframe_of(firmware, claimed.type);
  if (firmware == autopilot::Firmware::copter) airframe = copter_frame(session).value_or(airframe);
  report.vehicle = airframe.kind;
  report.motors = airframe.motors;
  const double rotors = session.parameter({"CA_ROTOR_COUNT"});
  if (report.motors != 0 && rotors >= min_rotors && rotors <= max_rotors)
    report.motors = static_cast<int>(rotors);
}

}  // namespace mavloom::analysis
