#include "mavloom/autopilot/modes.hpp"

#include <algorithm>

#include "analysis/input/firmware.hpp"
#include "analysis/input/read_session.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

template <class Name>
void add_changes(const SessionRecords& records, std::string_view message, std::string_view field,
                 SessionReport& report, Name name) {
  double last = unknown_value;
  RowField mode(field);
  for (const TimedRow& row : records.rows(message)) {
    const double number = mode.of(row);
    if (number == last) continue;
    last = number;
    ModeChange change{name(number), records.quote(row, field)};
    if (!is_known(number)) {  // A text log spells the name out.
      if (!records.content().is_text()) continue;
      const auto record = records.content().reader.record_at(change.evidence.offset);
      const auto spelled = record ? record->value(field) : std::nullopt;
      if (!spelled) continue;
      change.evidence.text = spelled->text();
      change.name = base::to_upper(spelled->text());
    }
    if (report.modes.empty() || report.modes.back().name != change.name) {
      report.modes.push_back(std::move(change));
    }
  }
}

// A text log spells a mode as its station did, so FLY_BY_WIRE_A is also there as FBWA.
constexpr std::string_view manual_throttle_modes[] = {
    "STABILIZE", "STABILIZED",    "QSTABILIZE", "ACRO",     "QACRO",    "MANUAL", "DRIFT",
    "FLIP",      "FLY_BY_WIRE_A", "FBWA",       "TRAINING", "SYSTEMID", "TURTLE"};

bool allows_any_attitude(const SessionData& session, std::string_view mode) {
  if (mode == "ACRO" || mode == "QACRO" || mode == "FLIP" || mode == "TURTLE" || mode == "THROW")
    return true;
  // In these, a plane's sticks move its surfaces. A PX4 VTOL's hover is stabilised in any mode.
  return session.has_wings() && !(session.is_px4() && session.is_vtol()) &&
         (mode == "MANUAL" || mode == "TRAINING" || mode == "STABILIZE");
}

}  // namespace

void read_modes(const SessionRecords& records, SessionData& session) {
  constexpr double heartbeat_delay_s = 1;  // A heartbeat shows a mode up to this late.
  constexpr double levelling_time_s = 1;
  SessionReport& report = session.report;
  const autopilot::Firmware firmware = logged_firmware(records, session);
  const auto by_number = [&](double number) -> std::string {
    if (!(number >= 0 && number < 0x1p32)) return "unknown";
    return autopilot::mode_name(firmware, static_cast<std::uint32_t>(number));
  };
  add_changes(records, "HEARTBEAT", "custom_mode", report, by_number);
  if (report.modes.empty()) {
    // Its 16 bits are the upper half of PX4's mode.
    add_changes(records, "HIGH_LATENCY2", "custom_mode", report,
                [&](double number) { return by_number(number * (session.is_px4() ? 0x1p16 : 1)); });
    add_changes(records, "HIGH_LATENCY", "custom_mode", report, by_number);
  }
  add_changes(records, "MODE", "Mode", report, by_number);
  add_changes(records, "vehicle_status", "nav_state", report, [](double number) -> std::string {
    if (!(number >= 0 && number <= UINT16_MAX)) return "unknown";
    return autopilot::px4_navigation_state_name(static_cast<int>(number));
  });
  for (std::size_t i = 0; i < report.modes.size(); ++i) {
    const std::string& name = report.modes[i].name;
    const double end = i + 1 < report.modes.size() ? report.modes[i + 1].evidence.time : forever;
    const double begin = report.modes[i].evidence.time;
    if (allows_any_attitude(session, name))
      append_merged(session.aerobatics, {begin - heartbeat_delay_s, end + levelling_time_s});
    if (std::ranges::count(manual_throttle_modes, name) > 0)
      append_merged(session.manual_throttle, {begin, end});
  }
}

}  // namespace mavloom::analysis
