#include "node/watch/overheard_texts.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

// PX4 itself keeps 20 events for a station to ask for again.
constexpr std::size_t max_overheard_events = 64;
constexpr Duration longest_wait_for_event_words = std::chrono::seconds(5);
// A station that connects asks for the events since the boot, which are no news.
constexpr std::int64_t oldest_overheard_event_ms = 10'000;

}  // namespace

OverheardTexts::OverheardTexts(wire::Address source, autopilot::StatusTracker& tracker,
                               OverheardMetadata& metadata)
    : source_(source),
      tracker_(tracker),
      metadata_(metadata),
      joiner_([this](const service::StatusText& text) {
        const std::string sender = text.source == source_ ? "" : wire::to_text(text.source) + ": ";
        say({now_, text.severity, sender + text.text});
      }) {}

void OverheardTexts::take(wire::Frame frame, Instant now) {
  catch_up(now);
  if (const auto chunk = frame.as<msg::Statustext>()) joiner_.take(*chunk, frame.source(), now);
  if (frame.source() != source_) return;
  metadata_.see(frame);
  if (const auto event = frame.as<msg::Event>()) take_event(*event, now);
}

void OverheardTexts::take_event(const msg::Event& event, Instant now) {
  // A station that missed an event asks for it again, and we hear both copies.
  const bool is_repeated = std::ranges::any_of(latest_events_, [&](const msg::Event& earlier) {
    return earlier.sequence == event.sequence && earlier.id == event.id &&
           earlier.event_time_boot_ms == event.event_time_boot_ms;
  });
  const auto attitude = tracker_.latest<msg::Attitude>();
  const bool is_old = attitude && std::int64_t{attitude->time_boot_ms} - event.event_time_boot_ms >
                                      oldest_overheard_event_ms;
  if (is_repeated || is_old) return;
  if (latest_events_.size() == max_overheard_events) latest_events_.pop_front();
  latest_events_.push_back(event);
  waiting_events_.push_back({now, event});
  catch_up(now);
}

void OverheardTexts::catch_up(Instant now) {
  now_ = now;
  if (joiner_.deadline() <= now) joiner_.on_deadline(now);
  if (waiting_events_.empty()) return;
  if (auto catalogue = metadata_.take_catalogue(source_)) {
    catalogue_ = std::move(*catalogue);
    interpreter_ = autopilot::EventInterpreter(catalogue_);
    lacks_event_words_ = false;
  }
  while (!waiting_events_.empty()) {
    const bool may_wait = waiting_events_.size() < max_overheard_events &&
                          now - waiting_events_.front().time < longest_wait_for_event_words;
    if (may_wait && metadata_.has_news(source_)) return;
    interpret(waiting_events_.front());
    waiting_events_.pop_front();
  }
}

void OverheardTexts::interpret(const TimedEvent& waiting) {
  const msg::Event& event = waiting.event;
  if (next_sequence_ && event.sequence != *next_sequence_) interpreter_.note_gap();
  next_sequence_ = static_cast<std::uint16_t>(event.sequence + 1);
  autopilot::InterpretedEvent taken = interpreter_.take(event);
  const std::optional<msg::MavSeverity> severity = autopilot::severity_of(event);
  if (!taken.is_news || !severity || concerns_only_other_modes(taken)) return;
  if (!taken.words) {
    lacks_event_words_ = true;
    // A bare number is worth showing only if it warns, and PX4 also sends its checks as texts.
    if (*severity > msg::MavSeverity::warning || taken.role == autopilot::EventRole::check) return;
    if (const auto known = autopilot::known_px4_event(event.id))
      taken.text = "event " + std::string(known->name);
  }
  say({waiting.time, *severity, std::move(taken.text), event});
}

// PX4 reports as errors what every mode lacks, such as "No offboard signal", in a sound flight too.
bool OverheardTexts::concerns_only_other_modes(const autopilot::InterpretedEvent& taken) const {
  const auto heartbeat = tracker_.latest<msg::Heartbeat>();
  if (taken.role != autopilot::EventRole::check || !taken.words || !heartbeat) return false;
  const std::optional<std::uint64_t> group = catalogue_.mode_group_of(heartbeat->custom_mode);
  return group && (taken.words->first_argument & *group) == 0;
}

void OverheardTexts::say(Said said) {
  const auto twin = std::ranges::find_if(unpaired_, [&](const Said& other) {
    const Said& text = said.event ? other : said;
    const Said& event = said.event ? said : other;
    return !text.event && event.event &&
           std::chrono::abs(said.time - other.time) <= autopilot::event_repeat_window &&
           autopilot::repeats_event(text.text, text.severity, *event.event, event.text);
  });
  if (twin != unpaired_.end()) {
    unpaired_.erase(twin);
    return;
  }
  tracker_.add_text(said.severity, said.text, said.time);
  if (unpaired_.size() == autopilot::StatusTracker::max_texts) unpaired_.pop_front();
  said.text.resize(std::min(said.text.size(), autopilot::StatusTracker::max_text_bytes));
  unpaired_.push_back(std::move(said));
}

}  // namespace mavloom::node
