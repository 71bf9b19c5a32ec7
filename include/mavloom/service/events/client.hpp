#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "mavloom/messages/event.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Any handler may be empty.
struct EventHandlers {
  /// Gets each event once, in order. The vehicle's metadata says what its id and arguments mean.
  std::function<void(const msg::Event&)> on_event;
  /// `count` events, at this place in the order, could not be fetched.
  std::function<void(std::size_t count)> on_lost;
  /// The component has started counting anew, as after a reboot.
  std::function<void()> on_reset;
};

/// Follows one component's events, and asks again for those that go missing.
class EventClient {
 public:
  static constexpr std::size_t max_backlog = 1000;

  /// The client begins with up to `backlog` events from before the first that it hears of.
  EventClient(Host& host, const Peer& peer, EventHandlers handlers, std::size_t backlog = 0);

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
