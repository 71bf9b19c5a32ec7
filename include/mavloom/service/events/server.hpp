#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "mavloom/messages/event.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Broadcasts events, keeps the latest for stations that miss one, and announces the sequence every
/// three seconds.
class EventServer final : public Service {
 public:
  static constexpr std::size_t kept_events = 256;

  /// Events are timed from `boot`.
  EventServer(Host& host, Instant boot);

  /// Broadcasts and keeps an event, after filling in its sequence and its time.
  void publish(msg::Event event);

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;
  Instant deadline() const override { return next_announcement_; }
  void on_deadline() override;

  Instant boot_;
  Instant next_announcement_;
  std::uint16_t latest_ = UINT16_MAX;
  std::deque<msg::Event> kept_;
};

}  // namespace mavloom::service
