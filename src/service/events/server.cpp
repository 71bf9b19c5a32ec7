#include "mavloom/service/events/server.hpp"

#include "mavloom/messages/current_event_sequence.hpp"
#include "mavloom/messages/request_event.hpp"
#include "mavloom/messages/response_event_error.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

EventServer::EventServer(Host& host, Instant boot)
    : Service(host, ids_of<msg::RequestEvent>()), boot_(boot), next_announcement_(now()) {}

void EventServer::publish(msg::Event event) {
  event.sequence = ++latest_;
  event.event_time_boot_ms = static_cast<std::uint32_t>(
      std::chrono::floor<std::chrono::milliseconds>(now() - boot_).count());
  if (kept_.size() == kept_events) kept_.pop_front();
  kept_.push_back(event);
  send(Channel::any, event);
}

void EventServer::on_frame(wire::Frame frame, const Peer& from) {
  constexpr int max_replies = 32;  // A station asks again for the rest.
  const auto request = frame.as<msg::RequestEvent>();
  if (!request) return;
  const auto oldest = static_cast<std::uint16_t>(latest_ + 1 - kept_.size());
  std::uint16_t sequence = request->first_sequence;
  for (int replies = 0; replies < max_replies; ++replies) {
    if (const auto index = static_cast<std::uint16_t>(sequence - oldest); index < kept_.size()) {
      send(from.channel, kept_[index]);
    } else {
      send(from.channel, addressed(msg::ResponseEventError{0, 0, sequence, oldest}, from));
    }
    if (sequence++ == request->last_sequence) break;
  }
}

void EventServer::on_deadline() {
  using Flags = msg::MavEventCurrentSequenceFlags;
  constexpr Duration announcement_period = std::chrono::seconds(3);
  send(Channel::any, msg::CurrentEventSequence{latest_, kept_.empty() ? Flags::reset : Flags{}});
  next_announcement_ = now() + announcement_period;
}

}  // namespace mavloom::service
