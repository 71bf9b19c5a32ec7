#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "analysis/input/read_session.hpp"
#include "analysis/input/reports/meanings.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

void add_notice(SessionData& session, LoggedNotice notice, Meaning meaning) {
  if (meaning.topic != AlertTopic::none)
    session.alerts.push_back(
        {meaning.topic, meaning.gravity, std::string(base::trim(notice.text)), notice.evidence});
  session.report.notices.push_back(std::move(notice));
}

void add_error(const SessionRecords& records, const TimedRow& row, SessionData& session) {
  const double subsystem = row["Subsys"];
  const double code = row["ECode"];
  if (!is_known(subsystem) || !is_known(code)) return;
  ErrorInWords error = error_in_words(subsystem, code);
  add_notice(session, {std::move(error.text), std::nullopt, records.quote(row, "Subsys")},
             error.meaning);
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

// A ULog holds the words of its events. A tlog's may come from this machine's cache, so they are
// only shown, and its alerts rest on the id alone.
Alert alert_for(const log::LoggedEvent& event, const LogContent& content,
                const Evidence& evidence) {
  const bool has_own_words = content.is_ulog() && event.has_words;
  if (const auto known = autopilot::known_px4_event(event.id)) {
    const bool is_failsafe = known->concern == autopilot::EventConcern::failsafe;
    // In a ULog, flags show a lost link, and whether PX4 minded it.
    const bool is_lost_link = known->concern == autopilot::EventConcern::rc_loss ||
                              known->concern == autopilot::EventConcern::station_loss;
    return {topic_of(known->concern),
            is_failsafe                         ? Gravity::failsafe
            : is_lost_link && content.is_ulog() ? Gravity::remark
                                                : Gravity::fault,
            has_own_words ? event.text : fmt::format("event {}", known->name), evidence};
  }
  if (!has_own_words || !event.is_news) return {};
  // A check has the severity of an error whenever it would forbid arming, so only its words count.
  const Meaning meaning = meaning_of_text(event.text, std::nullopt);
  return {meaning.topic, meaning.gravity, event.text, evidence};
}

// An event is no alert beside a text that says the same.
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

    Alert alert = alert_for(event, content, evidence);
    if (alert.topic == AlertTopic::none) continue;
    const auto [last, is_first] = last_times.try_emplace(event.id, time);
    const bool is_repeat =
        time - std::exchange(last->second, time) < repeat_interval_s && !is_first;
    if (is_repeat) continue;
    const bool has_text =
        std::ranges::any_of(std::span(session.alerts).first(text_alerts), [&](const Alert& text) {
          return text.topic == alert.topic &&
                 std::abs(text.time() - time) <= to_seconds(autopilot::event_repeat_window);
        });
    if (!has_text) session.alerts.push_back(std::move(alert));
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
    // Old ArduPilot gave its texts severities on a scale of its own.
    add_notice(session, {text.text, text.severity, evidence},
               meaning_of_text(text.text, session.is_px4() ? text.severity : std::nullopt));
  }
  add_events(records, session);
  for (const TimedRow& row : records.rows("ERR")) add_error(records, row, session);
  std::ranges::stable_sort(session.alerts, {}, &Alert::time);
  std::ranges::stable_sort(session.report.notices, {},
                           [](const LoggedNotice& n) { return n.evidence.time; });
}

}  // namespace mavloom::analysis
