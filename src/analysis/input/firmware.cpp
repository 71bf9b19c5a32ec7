#include "analysis/input/firmware.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/input/motors/layout.hpp"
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

bool has_lift_rotors(const SessionRecords& records, const SessionData& session, msg::MavType type) {
  // A quadplane claims a VTOL's type or a multicopter's, if not a plane's.
  if (type != msg::MavType::fixed_wing && type != msg::MavType::generic) return true;
  if (session.parameter({"Q_ENABLE"}) > 0 || !records.tables("QTUN").empty()) return true;
  RowField state("vtol_state");
  return std::ranges::any_of(records.rows("EXTENDED_SYS_STATE"),
                             [&](const TimedRow& row) { return state.of(row) > 0; }) ||
         std::ranges::any_of(session.report.notices, [](const LoggedNotice& notice) {
           return notice.text.starts_with("QuadPlane") || notice.text.starts_with("Transition ");
         });
}

// It is 0 unless the parameters show four or more like motors that lift.
int lift_motor_count(const SessionData& session) {
  constexpr int fewest = 4;
  if (const auto frame = autopilot::copter_airframe(session.parameter({"Q_FRAME_CLASS"})))
    return frame->motors;
  const int count = static_cast<int>(px4_motor_places(session).size());
  return count >= fewest ? count : 0;
}

}  // namespace

msg::Heartbeat claimed_identity(const SessionRecords& records, const SessionData& session) {
  const LogContent& content = records.content();
  if (content.is_ulog()) {
    return {byte_as<msg::MavType>(session.parameter({"MAV_TYPE"})), msg::MavAutopilot::px4};
  }
  if (!content.is_tlog()) return {msg::MavType::generic, msg::MavAutopilot::ardupilotmega};
  auto heartbeats = records.tables("HEARTBEAT");
  if (heartbeats.empty()) heartbeats = records.tables("HIGH_LATENCY2");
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
  const autopilot::Firmware firmware = logged_firmware(records, session);
  autopilot::Airframe airframe = autopilot::airframe_of(firmware, claimed.type);
  if (firmware == autopilot::Firmware::copter) airframe = copter_frame(session).value_or(airframe);
  if (airframe.kind == autopilot::VehicleKind::plane &&
      has_lift_rotors(records, session, claimed.type))
    airframe = {autopilot::VehicleKind::vtol, lift_motor_count(session)};
  report.vehicle = airframe.kind;
  report.motors = airframe.motors;
  const double rotors = session.parameter({"CA_ROTOR_COUNT"});
  if (!session.is_vtol() && report.motors != 0 && rotors >= min_rotors && rotors <= max_rotors)
    report.motors = static_cast<int>(rotors);
}

}  // namespace mavloom::analysis
