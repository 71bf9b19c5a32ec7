#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "analysis/input/read_session.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

struct Phrase {
  std::string_view words;
  AlertTopic topic;
};

// These are the words of ArduPilot and PX4, old and new. The first that a text holds decides, so
// those that announce no fault come first.
constexpr Phrase phrases[] = {
    {"arm:", AlertTopic::none},
    {"preflight", AlertTopic::none},
    {"arming denied", AlertTopic::none},
    {"cleared", AlertTopic::none},
    {"failsafe off", AlertTopic::none},
    {"event off", AlertTopic::none},
    {"regained", AlertTopic::none},
    {"deactivated", AlertTopic::none},
    {"disabled", AlertTopic::none},
    {"radio failsafe", AlertTopic::rc},
    {"throttle failsafe", AlertTopic::rc},
    {"rc signal lost", AlertTopic::rc},
    {"manual control lost", AlertTopic::rc},
    {"no rc", AlertTopic::rc},
    {"rc short failsafe", AlertTopic::rc},
    {"rc long failsafe", AlertTopic::rc},
    {"msg fs on", AlertTopic::rc},
    {"gcs failsafe", AlertTopic::link},
    {"no datalink", AlertTopic::link},
    {"no gcs heartbeat", AlertTopic::link},
    {"battery failsafe", AlertTopic::battery},
    {"low battery", AlertTopic::battery},
    {"critical battery", AlertTopic::battery},
    {"dangerous battery", AlertTopic::battery},
    {"emergency battery", AlertTopic::battery},
    {" is low ", AlertTopic::battery},
    {" is critical ", AlertTopic::battery},
    {"gps glitch", AlertTopic::gps_glitch},
    {"lost gps", AlertTopic::gps_loss},
    {"gps fix lost", AlertTopic::gps_loss},
    {"ekf variance", AlertTopic::estimator},
    {"ekf failsafe", AlertTopic::estimator},
    {"vibration compensation on", AlertTopic::vibration},
    {"potential thrust loss", AlertTopic::thrust},
    {"crash: disarming", AlertTopic::crash},
    {"crash detected", AlertTopic::crash},
    {"parachute: released", AlertTopic::crash},
    {"attitude failure", AlertTopic::crash},
    {"flight termination", AlertTopic::crash},
    {"failsafe", AlertTopic::other_failsafe},
};

struct Subsystem {
  int number;
  std::string_view name;
  AlertTopic topic;
};

// A change of estimator gives the new one's number as its code, so there 0 clears nothing.
constexpr int primary_ekf_subsystem = 24;

// These are the subsystems of ArduPilot's ERR records.
constexpr Subsystem subsystems[] = {
    {2, "late RC frame", AlertTopic::none},
    {3, "compass", AlertTopic::compass},
    {5, "RC failsafe", AlertTopic::rc},
    {6, "battery failsafe", AlertTopic::battery},
    {7, "GPS failsafe", AlertTopic::gps_loss},
    {8, "ground link failsafe", AlertTopic::link},
    {9, "fence", AlertTopic::other_failsafe},
    {10, "flight mode", AlertTopic::none},
    {11, "GPS glitch", AlertTopic::gps_glitch},
    {12, "crash check", AlertTopic::crash},
    {16, "EKF check", AlertTopic::estimator},
    {17, "EKF failsafe", AlertTopic::estimator},
    {primary_ekf_subsystem, "primary EKF changed", AlertTopic::none},
    {25, "thrust loss", AlertTopic::thrust},
    {29, "vibration failsafe", AlertTopic::vibration},
};

AlertTopic topic_of(const std::string& text) {
  const std::string lower = base::to_lower(text);
  for (const Phrase& phrase : phrases) {
    if (lower.find(phrase.words) != std::string::npos) return phrase.topic;
  }
  return AlertTopic::none;
}

void add_notice(SessionData& session, LoggedNotice notice, AlertTopic topic) {
  if (topic != AlertTopic::none) session.alerts.push_back({topic, notice.text, notice.evidence});
  session.report.notices.push_back(std::move(notice));
}

void add_error(const SessionRecords& records, const TimedRow& row, SessionData& session) {
  const double number = row["Subsys"];
  const double code = row["ECode"];
  if (!is_known(number) || !is_known(code)) return;
  const auto* found = std::ranges::find(subsystems, number, &Subsystem::number);
  const bool is_listed = found != std::end(subsystems);
  const bool clears = code == 0 && number != primary_ekf_subsystem;
  std::string text = fmt::format("Error {},{}", number, code);
  if (is_listed) text += fmt::format(": {}{}", found->name, clears ? " cleared" : "");
  add_notice(session, {text, std::nullopt, records.quote(row, "Subsys")},
             is_listed && !clears ? found->topic : AlertTopic::none);
}

AlertTopic topic_of(autopilot::EventConcern concern) {
  switch (concern) {
    case autopilot::EventConcern::rc_loss:
      return AlertTopic::rc;
    case autopilot::EventConcern::station_loss:
      return AlertTopic::link;
    case autopilot::EventConcern::battery:
      return AlertTopic::battery;
    case autopilot::EventConcern::gps_loss:
      return AlertTopic::gps_loss;
    case autopilot::EventConcern::failsafe:
      break;
  }
  return AlertTopic::other_failsafe;
}

// An event's words may come from this machine's cache, so they are only shown. An alert rests on
// the id alone, and stands in for the text that a tlog lacks when PX4 had no station.
void add_events(const SessionRecords& records, SessionData& session) {
  constexpr double repeat_interval_s = 10;  // A failing check is in every report.
  const LogContent& content = records.content();
  const std::size_t text_alerts = session.alerts.size();
  std::map<std::uint32_t, double> last_times;
  for (const log::LoggedEvent& event : content.events) {
    const log::RecordPlace& place = event.place;
    if (place.source != records.source() || !records.holds(place.range.offset)) continue;
    const double time =
        std::max(records.time_of(place.range.offset, place.time_us), session.report.span.begin);
    const Evidence evidence{content.index,
                            place.range.offset,
                            place.range.length,
                            content.is_tlog() ? "EVENT" : "event",
                            "id",
                            static_cast<double>(event.id),
                            std::nullopt,
                            time};
    if (event.is_news) session.report.notices.push_back({event.text, event.severity, evidence});

    const auto known = autopilot::known_px4_event(event.id);
    if (!known || !content.is_tlog()) continue;
    const auto [last, is_first] = last_times.try_emplace(event.id, time);
    const bool is_repeat =
        time - std::exchange(last->second, time) < repeat_interval_s && !is_first;
    if (is_repeat) continue;
    const AlertTopic topic = topic_of(known->concern);
    const bool has_text =
        std::ranges::any_of(std::span(session.alerts).first(text_alerts), [&](const Alert& alert) {
          return alert.topic == topic &&
                 std::abs(alert.time() - time) <= to_seconds(autopilot::event_repeat_window);
        });
    if (!has_text)
      session.alerts.push_back({topic, fmt::format("event {}", known->name), evidence});
  }
}

}  // namespace

void read_notices(const SessionRecords& records, SessionData& session) {
  const LogContent& content = records.content();
  const Span span = session.report.span;
  const auto [message, field] = content.is_tlog()   ? std::pair("STATUSTEXT", "text")
                                : content.is_ulog() ? std::pair("logged text", "text")
                                                    : std::pair("MSG", "Message");
  for (const log::Text& text : content.texts) {
    const log::RecordPlace& place = text.place;
    if (place.source != records.source() || !records.holds(place.range.offset)) continue;
    const double time = std::max(records.time_of(place.range.offset, place.time_us), span.begin);
    const Evidence evidence{
        content.index, place.range.offset, place.range.length, message, field, 0, text.text, time};
    add_notice(session, {text.text, text.severity, evidence}, topic_of(text.text));
  }
  add_events(records, session);
  for (const TimedRow& row : records.rows("ERR")) add_error(records, row, session);
  std::ranges::stable_sort(session.alerts, {}, &Alert::time);
  std::ranges::stable_sort(session.report.notices, {},
                           [](const LoggedNotice& n) { return n.evidence.time; });
}

}  // namespace mavloom::analysis
