#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "mavloom/messages/event.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Any may be empty.
struct EventHandlers {
  /// Each event once, in order. What its id and arguments mean is in the vehicle's metadata.
  std::function<void(const msg::Event&)> on_event;
  /// So many events, at this place in the order, could not be had.
  std::function<void(std::size_t count)> on_lost;
  /// The component has started counting anew, as after a reboot.
  std::function<void()> on_reset;
};

/// Follows one component's events, and asks again for those that go missing.
class EventClient {
 public:
  static constexpr std::size_t max_backlog = 1000;

  /// It begins with up to `backlog` events from before the first that it hears of.
  EventClient(Host& host, const Peer& peer, EventHandlers handlers, std::size_t backlog = 0);

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
