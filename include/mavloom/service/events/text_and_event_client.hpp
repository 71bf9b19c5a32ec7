#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {

/// Any may be empty.
struct TextAndEventHandlers {
  /// From every component of the vehicle's system.
  std::function<void(const StatusText&)> on_text;
  /// Each event once, in order. Show those that are `is_news`.
  std::function<void(const autopilot::InterpretedEvent&)> on_event;
  /// As for `EventClient`.
  std::function<void(std::size_t count)> on_lost;
  std::function<void()> on_reset;
  /// Why events come by number.
  std::function<void(const Verdict&)> on_no_metadata;
  /// In place of `on_text`, for a text that only repeats an event.
  std::function<void(const StatusText&)> on_repeating_text;
};

/// Follows all that a vehicle says, in words. It fetches the event metadata when the first event
/// comes, and again after a reboot.
class TextAndEventClient {
 public:
  /// Events wait so long for their metadata. After that they come by number until it is there.
  static constexpr Duration longest_wait = std::chrono::seconds(15);

  /// It begins with up to `backlog` earlier events.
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
