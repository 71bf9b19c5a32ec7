#include <fmt/core.h>

#include <tuple>

#include "analysis/input/read_session.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

struct SwitchedOff {
  std::string_view parameter;
  double value;
  std::string_view summary;
  std::string_view unless_set{};  // This parameter makes up for it.
  std::string_view only_if_set{};
};

constexpr std::string_view rc_off = "The failsafe for a lost RC link is switched off";
constexpr std::string_view battery_off = "A low battery is set to cause no action";
constexpr std::string_view checks_off = "The arming checks are switched off";

constexpr SwitchedOff switched_off[] = {
    {"FS_THR_ENABLE", 0, rc_off},
    {"THR_FAILSAFE", 0, rc_off},
    {"NAV_RCL_ACT", 0, rc_off},
    {"BATT_FS_LOW_ACT", 0, battery_off, "BATT_FS_CRT_ACT", "BATT_MONITOR"},
    {"FS_BATT_ENABLE", 0, battery_off, "", "BATT_MONITOR"},
    {"COM_LOW_BAT_ACT", 0, battery_off},
    {"FS_EKF_THRESH", 0, "The failsafe for a bad position estimate is switched off"},
    {"FS_CRASH_CHECK", 0, "The motors are set to keep running after a crash", "", "FS_EKF_THRESH"},
    {"ARMING_CHECK", 0, checks_off},
    {"ARMING_SKIPCHK", -1, checks_off},
    {"CBRK_SUPPLY_CHK", 894'281, "The checks of the power supply are switched off"},
};

// It is the last record with that value up to the session's end, or else the first.
const log::LoggedParameter* record_of(const SessionRecords& records, const SessionReport& report,
                                      const SwitchedOff& setting) {
  const log::LoggedParameter* found = nullptr;
  for (const log::LoggedParameter& each : records.content().parameters) {
    if (each.value != setting.value || each.name != setting.parameter ||
        each.place.source != report.source)
      continue;
    if (found == nullptr || each.place.range.offset < report.end_offset) found = &each;
  }
  return found;
}

// PX4 sends an integer's bytes in a float's field, so a tlog is quoted by the parameter's name.
Evidence quote_parameter(const LogContent& content, const log::LoggedParameter& parameter,
                         double time) {
  const log::ByteRange range = parameter.place.range;
  Evidence evidence{content.index, range.offset,    range.length, "PARM",
                    "Value",       parameter.value, std::nullopt, time};
  if (content.is_ulog())
    std::tie(evidence.message, evidence.field) = std::pair("parameter", parameter.name);
  if (content.is_tlog())
    std::tie(evidence.message, evidence.field, evidence.text) =
        std::tuple("PARAM_VALUE", "param_id", parameter.name);
  return evidence;
}

void add_switched_off(const SessionRecords& records, SessionData& session) {
  for (const SwitchedOff& each : switched_off) {
    if (session.parameter({each.parameter}) != each.value ||
        session.parameter({each.unless_set}) > 0)
      continue;
    if (!each.only_if_set.empty() && !(session.parameter({each.only_if_set}) > 0)) continue;
    if (session.stays_on_surface() && each.parameter == "FS_CRASH_CHECK") continue;
    const log::LoggedParameter* record = record_of(records, session.report, each);
    if (record == nullptr) continue;
    session.hazards.push_back(
        {CauseKind::setup,
         std::string(each.summary),
         fmt::format("Change {}, unless you mean to do without it.", each.parameter),
         {fmt::format("{} is {:.0f}", each.parameter, each.value),
          "",
          {quote_parameter(records.content(), *record, session.report.span.begin)}}});
  }
}

void add_watchdog_reset(const SessionRecords& records, SessionData& session) {
  std::optional<Evidence> evidence;
  if (const std::vector<TimedRow> rows = records.rows("WDOG");
      !rows.empty() && is_known(rows.front()["Tsk"]))
    evidence = records.quote(rows.front(), "Tsk");
  for (const LoggedNotice& notice : session.report.notices) {
    if (evidence) break;
    const std::string lower = base::to_lower(notice.text);
    for (const std::string_view words :
         {"wdg:", "watchdog", "hardfault", "crash dump", "crashdump"}) {
      if (lower.find(words) != std::string::npos) evidence = notice.evidence;
    }
  }
  if (!evidence) return;
  session.hazards.push_back(
      {CauseKind::processor,
       "The autopilot had been reset by its watchdog, or had crashed",
       "Find out why before flying again: send the log from before the reset to the firmware's "
       "makers.",
       {fmt::format("It reported that at {:.1f} s", evidence->time), "", {*evidence}}});
}

}  // namespace

void read_hazards(const SessionRecords& records, SessionData& session) {
  add_switched_off(records, session);
  add_watchdog_reset(records, session);
}

}  // namespace mavloom::analysis
