#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {

/// Any handler may be empty.
struct TextAndEventHandlers {
  /// Gets the texts of every component of the vehicle's system.
  std::function<void(const StatusText&)> on_text;
  /// Gets each event once, in order. Show those that are `is_news`.
  std::function<void(const autopilot::InterpretedEvent&)> on_event;
  /// These two are as in `EventHandlers`.
  std::function<void(std::size_t count)> on_lost;
  std::function<void()> on_reset;
  /// Says why the metadata could not be fetched. Events are then given by number.
  std::function<void(const Completion&)> on_no_metadata;
  /// Is called in place of `on_text` for a text that only repeats an event.
  std::function<void(const StatusText&)> on_repeating_text;
};

/// Follows a vehicle's texts and events, and puts the events into words. It fetches the event
/// metadata when the first event comes, and again after a reboot.
class TextAndEventClient {
 public:
  /// Events wait at most this long for their metadata. After that they are given by number until it
  /// has come.
  static constexpr Duration longest_wait = std::chrono::seconds(15);

  /// The client begins with up to `backlog` earlier events.
  TextAndEventClient(Host& host, const Peer& vehicle, TextAndEventHandlers handlers,
                     std::size_t backlog = 0);
  TextAndEventClient(const TextAndEventClient&) = delete;
  TextAndEventClient& operator=(const TextAndEventClient&) = delete;
  ~TextAndEventClient();

  /// Hands over what is still waiting, as before a program ends.
  void flush();

 private:
  class Follower;
  std::unique_ptr<Follower> follower_;
};

}  // namespace mavloom::service
