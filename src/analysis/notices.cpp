#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "analysis/history.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

struct Phrase {
  std::string_view words;
  Topic topic;
};

// The first that a text holds decides. ArduPilot's and PX4's, old and new.
constexpr Phrase phrases[] = {
    {"arm:", Topic::none},
    {"preflight", Topic::none},
    {"arming denied", Topic::none},
    {"cleared", Topic::none},
    {"failsafe off", Topic::none},
    {"event off", Topic::none},
    {"regained", Topic::none},
    {"deactivated", Topic::none},
    {"disabled", Topic::none},
    {"radio failsafe", Topic::rc},
    {"throttle failsafe", Topic::rc},
    {"rc signal lost", Topic::rc},
    {"manual control lost", Topic::rc},
    {"no rc", Topic::rc},
    {"rc short failsafe", Topic::rc},
    {"rc long failsafe", Topic::rc},
    {"msg fs on", Topic::rc},
    {"gcs failsafe", Topic::link},
    {"no datalink", Topic::link},
    {"no gcs heartbeat", Topic::link},
    {"battery failsafe", Topic::battery},
    {"low battery", Topic::battery},
    {"critical battery", Topic::battery},
    {"dangerous battery", Topic::battery},
    {"emergency battery", Topic::battery},
    {" is low ", Topic::battery},
    {" is critical ", Topic::battery},
    {"gps glitch", Topic::gps_glitch},
    {"lost gps", Topic::gps_loss},
    {"gps fix lost", Topic::gps_loss},
    {"ekf variance", Topic::estimator},
    {"ekf failsafe", Topic::estimator},
    {"vibration compensation on", Topic::vibration},
    {"potential thrust loss", Topic::thrust},
    {"crash: disarming", Topic::crash},
    {"crash detected", Topic::crash},
    {"parachute: released", Topic::crash},
    {"attitude failure", Topic::crash},
    {"flight termination", Topic::crash},
    {"failsafe", Topic::other_failsafe},
};

struct Subsystem {
  int number;
  std::string_view name;
  Topic topic;
};

constexpr Subsystem subsystems[] = {
    {2, "late RC frame", Topic::none},
    {3, "compass", Topic::compass},
    {5, "RC failsafe", Topic::rc},
    {6, "battery failsafe", Topic::battery},
    {7, "GPS failsafe", Topic::gps_loss},
    {8, "ground link failsafe", Topic::link},
    {9, "fence", Topic::other_failsafe},
    {10, "flight mode", Topic::none},
    {11, "GPS glitch", Topic::gps_glitch},
    {12, "crash check", Topic::crash},
    {16, "EKF check", Topic::estimator},
    {17, "EKF failsafe", Topic::estimator},
    {24, "primary EKF changed", Topic::none},
    {25, "thrust loss", Topic::thrust},
    {29, "vibration failsafe", Topic::vibration},
};

Topic topic_of(const std::string& text) {
  const std::string lower = base::to_lower(text);
  for (const Phrase& phrase : phrases) {
    if (lower.find(phrase.words) != std::string::npos) return phrase.topic;
  }
  return Topic::none;
}

void add_notice(History& history, Notice notice, Topic topic) {
  if (topic != Topic::none) history.alerts.push_back({topic, notice.text, notice.evidence});
  history.session.notices.push_back(std::move(notice));
}

void add_error(const Stretch& stretch, const Row& row, History& history) {
  const double number = row["Subsys"];
  const double code = row["ECode"];
  if (!is_known(number) || !is_known(code)) return;
  const auto* found = std::ranges::find(subsystems, number, &Subsystem::number);
  const bool is_listed = found != std::end(subsystems);
  const bool clears = code == 0 && number != 24;
  std::string text = fmt::format("Error {},{}", number, code);
  if (is_listed) text += fmt::format(": {}{}", found->name, clears ? " cleared" : "");
  add_notice(history, {text, std::nullopt, stretch.quote(row, "Subsys")},
             is_listed && !clears ? found->topic : Topic::none);
}

Topic topic_of(autopilot::EventConcern concern) {
  switch (concern) {
    case autopilot::EventConcern::rc_loss:
      return Topic::rc;
    case autopilot::EventConcern::station_loss:
      return Topic::link;
    case autopilot::EventConcern::battery:
      return Topic::battery;
    case autopilot::EventConcern::gps_loss:
      return Topic::gps_loss;
    case autopilot::EventConcern::failsafe:
      break;
  }
  return Topic::other_failsafe;
}

// An event's words may come from this machine's cache, so they are only shown. An alert rests on
// the id alone, and stands in for the text that a tlog lacks when PX4 had no station.
void add_events(const Stretch& stretch, History& history) {
  constexpr double repeat_interval_s = 10;  // A failing check is in every report.
  const Content& content = stretch.content();
  const std::size_t text_alerts = history.alerts.size();
  std::map<std::uint32_t, double> last_times;
  for (const log::LoggedEvent& event : content.events) {
    const log::Place& place = event.place;
    if (place.source != stretch.source() || !stretch.holds(place.range.offset)) continue;
    const double time =
        std::max(stretch.time_of(place.range.offset, place.time_us), history.session.span.begin);
    const Evidence evidence{content.index,
                            place.range.offset,
                            place.range.length,
                            content.is_tlog() ? "EVENT" : "event",
                            "id",
                            static_cast<double>(event.id),
                            std::nullopt,
                            time};
    if (event.is_news) history.session.notices.push_back({event.text, event.severity, evidence});

    const auto known = autopilot::known_px4_event(event.id);
    if (!known || !content.is_tlog()) continue;
    const auto [last, is_first] = last_times.try_emplace(event.id, time);
    const bool is_repeat =
        time - std::exchange(last->second, time) < repeat_interval_s && !is_first;
    if (is_repeat) continue;
    const Topic topic = topic_of(known->concern);
    const bool has_text =
        std::ranges::any_of(std::span(history.alerts).first(text_alerts), [&](const Alert& alert) {
          return alert.topic == topic &&
                 std::abs(alert.time() - time) <= to_seconds(autopilot::event_repeat_window);
        });
    if (!has_text)
      history.alerts.push_back({topic, fmt::format("event {}", known->name), evidence});
  }
}

}  // namespace

void read_notices(const Stretch& stretch, History& history) {
  const Content& content = stretch.content();
  const Span span = history.session.span;
  const auto [message, field] = content.is_tlog()   ? std::pair("STATUSTEXT", "text")
                                : content.is_ulog() ? std::pair("logged text", "text")
                                                    : std::pair("MSG", "Message");
  for (const log::Text& text : content.texts) {
    const log::Place& place = text.place;
    if (place.source != stretch.source() || !stretch.holds(place.range.offset)) continue;
    const double time = std::max(stretch.time_of(place.range.offset, place.time_us), span.begin);
    const Evidence evidence{
        content.index, place.range.offset, place.range.length, message, field, 0, text.text, time};
    add_notice(history, {text.text, text.severity, evidence}, topic_of(text.text));
  }
  add_events(stretch, history);
  for (const Row& row : stretch.rows("ERR")) add_error(stretch, row, history);
  std::ranges::stable_sort(history.alerts, {}, &Alert::time);
  std::ranges::stable_sort(history.session.notices, {},
                           [](const Notice& n) { return n.evidence.time; });
}

}  // namespace mavloom::analysis
