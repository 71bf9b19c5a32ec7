#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/autopilot/status_tracker.hpp"
#include "node/watch/overheard_metadata.hpp"
#include "service/text/text_joiner.hpp"

namespace mavloom::node {

/// Gives a vehicle's tracker the texts of its system's components, and its autopilot's events.
/// What PX4 says both as a text and as an event is given once.
class OverheardTexts {
 public:
  /// The tracker and the metadata must outlive it.
  OverheardTexts(wire::Address source, autopilot::StatusTracker& tracker,
                 OverheardMetadata& metadata);
  OverheardTexts(const OverheardTexts&) = delete;
  OverheardTexts& operator=(const OverheardTexts&) = delete;
  ~OverheardTexts() { metadata_.forget(source_); }

  /// Takes any frame of the vehicle's system.
  void take(wire::Frame frame, Instant now);

  /// Hands over what has waited long enough for a chunk, or for the metadata.
  void catch_up(Instant now);

  bool lacks_event_words() const { return lacks_event_words_; }

 private:
  struct Said {
    Instant time;
    msg::MavSeverity severity{};
    std::string text;
    std::optional<msg::Event> event;
  };
  struct TimedEvent {
    Instant time;
    msg::Event event;
  };

  void take_event(const msg::Event& event, Instant now);
  void interpret(const TimedEvent& waiting);
  bool concerns_only_other_modes(const autopilot::InterpretedEvent& taken) const;
  void say(Said said);

  wire::Address source_;
  autopilot::StatusTracker& tracker_;
  OverheardMetadata& metadata_;
  Instant now_;
  service::TextJoiner joiner_;
  autopilot::EventCatalogue catalogue_;
  autopilot::EventInterpreter interpreter_;
  bool lacks_event_words_ = false;
  std::deque<msg::Event> latest_events_;
  std::deque<TimedEvent> waiting_events_;
  std::optional<std::uint16_t> next_sequence_;
  std::deque<Said> unpaired_;
};

}  // namespace mavloom::node
