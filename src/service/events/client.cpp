#include "mavloom/service/events/client.hpp"

#include <algorithm>
#include <map>

#include "mavloom/messages/current_event_sequence.hpp"
#include "mavloom/messages/request_event.hpp"
#include "mavloom/messages/response_event_error.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/round_trip.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// This service delivers events in order. It holds back those behind a gap, asks for the missing
// ones, and reports them as lost when the component no longer has them or does not answer. The
// 16-bit sequences are unwrapped to 64 bits, so that plain comparison orders them.
class EventFollower final : public Service {
 public:
  EventFollower(Host& host, const Peer& peer, EventHandlers handlers, std::size_t backlog)
      : Service(host, ids_of<msg::Event, msg::CurrentEventSequence, msg::ResponseEventError>()),
        peer_(peer),
        handlers_(std::move(handlers)),
        backlog_(static_cast<std::int64_t>(std::min(backlog, EventClient::max_backlog))),
        retry_(host.round_trip(peer.address), host.patience()) {}

 private:
  static constexpr std::int64_t max_gap = 2048;
  static constexpr std::int64_t asked_at_once = 20;
  static constexpr std::size_t remembered = 512;
  static constexpr Duration longest_delay = std::chrono::seconds(5);

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!peer_.address.includes(from.address)) return;
    if (const auto event = frame.as<msg::Event>()) take(*event);
    if (const auto current = frame.as<msg::CurrentEventSequence>()) take(*current);
    if (const auto error = frame.as<msg::ResponseEventError>(); error && is_started_) take(*error);
    advance();
  }

  std::int64_t unwrap(std::uint16_t sequence) const {
    return latest_ + static_cast<std::int16_t>(sequence - static_cast<std::uint16_t>(latest_));
  }

  void begin(std::uint16_t latest, std::int64_t backlog) {
    const bool is_reset = std::exchange(is_started_, true);
    const std::int64_t missed = is_reset ? latest_ + 1 - std::max(next_, first_owed_) : 0;
    latest_ = latest;
    first_owed_ = latest_ + 1;
    next_ = first_owed_ - backlog;
    events_.clear();
    retry_.stop();
    last_news_ = now();
    if (missed > 0 && handlers_.on_lost) handlers_.on_lost(missed);
    if (is_reset && handlers_.on_reset) handlers_.on_reset();
  }

  // An event shows a reboot if its sequence jumps far, if a known sequence comes with other
  // content, or if the clock runs backwards.
  bool shows_reboot(const msg::Event& event) const {
    constexpr std::int64_t slack_ms = 10'000;  // Events of several sources are not quite in order.
    const std::int64_t sequence = unwrap(event.sequence);
    if (std::abs(sequence - latest_) > max_gap) return true;
    if (const auto known = events_.find(sequence); known != events_.end()) {
      return known->second.event_time_boot_ms != event.event_time_boot_ms ||
             known->second.id != event.id;
    }
    if (events_.empty() || sequence < events_.rbegin()->first) return false;
    const std::uint32_t last_ms = events_.rbegin()->second.event_time_boot_ms;
    return static_cast<std::int32_t>(last_ms - event.event_time_boot_ms) > slack_ms;
  }

  void take(const msg::Event& event) {
    if (!is_started_) {
      begin(event.sequence - 1, backlog_);
    } else if (shows_reboot(event)) {
      begin(event.sequence - 1, asked_at_once);
    }
    const std::int64_t sequence = unwrap(event.sequence);
    events_.emplace(sequence, event);
    note_latest(sequence);
  }

  // PX4 sets the reset flag until its first event. A flag that comes just after an event was only
  // delayed, and shows no reboot.
  void take(const msg::CurrentEventSequence& current) {
    const bool is_reset = has(current.flags, msg::MavEventCurrentSequenceFlags::reset);
    if (!is_started_) return begin(current.sequence, is_reset ? 0 : backlog_);
    const std::int64_t ahead = unwrap(current.sequence) - latest_;
    const bool is_quiet = now() - last_news_ > longest_delay;
    if (is_reset && ahead != 0 && is_quiet) return begin(current.sequence, 0);
    if (is_reset) return;
    if (ahead > max_gap || (ahead < 0 && is_quiet)) return begin(current.sequence, asked_at_once);
    note_latest(latest_ + ahead);
  }

  void take(const msg::ResponseEventError& error) {
    const std::int64_t sequence = unwrap(error.sequence);
    const std::int64_t oldest = unwrap(error.sequence_oldest_available);
    if (sequence < next_ || sequence > latest_) return;
    if (oldest > sequence) return skip_to(std::min(oldest, latest_ + 1));
    if (sequence == next_) skip_to(next_ + 1);
  }

  void note_latest(std::int64_t sequence) {
    if (sequence <= latest_) return;
    latest_ = sequence;
    last_news_ = now();
    if (latest_ - next_ > max_gap) skip_to(latest_ - max_gap);
  }

  // Delivers the events before `end` that have come, and reports the others as lost.
  void skip_to(std::int64_t end) {
    while (next_ < end || events_.contains(next_)) {
      const auto found = events_.lower_bound(next_);
      if (found != events_.end() && found->first == next_) {
        ++next_;
        const wire::Address to{found->second.destination_system,
                               found->second.destination_component};
        if (to.includes(host().address()) && handlers_.on_event) handlers_.on_event(found->second);
        continue;
      }
      const std::int64_t gap_end = found == events_.end() ? end : std::min(end, found->first);
      const std::int64_t lost = gap_end - std::max(std::exchange(next_, gap_end), first_owed_);
      if (lost > 0 && handlers_.on_lost) handlers_.on_lost(lost);
    }
  }

  void advance() {
    if (!is_started_) return;
    skip_to(next_);
    while (events_.size() > remembered && events_.begin()->first < next_)
      events_.erase(events_.begin());
    if (next_ > latest_) return retry_.stop();
    if (retry_.deadline() == never || next_ > asked_up_to_) {
      retry_.stop();
      ask();
    } else if (std::exchange(awaited_, next_) != next_) {
      retry_.progressed(now());
    }
  }

  // Sends one request for each run of missing events among the next `asked_at_once`.
  void ask() {
    awaited_ = next_;
    asked_up_to_ = std::min(latest_, next_ + asked_at_once - 1);
    for (std::int64_t first = next_; first <= asked_up_to_; ++first) {
      if (events_.contains(first)) continue;
      std::int64_t last = first;
      while (last < asked_up_to_ && !events_.contains(last + 1)) ++last;
      const msg::RequestEvent request{.first_sequence = static_cast<std::uint16_t>(first),
                                      .last_sequence = static_cast<std::uint16_t>(last)};
      send(peer_.channel, addressed(request, peer_));
      first = last;
    }
    retry_.sent(now());
  }

  Instant deadline() const override { return retry_.deadline(); }

  void on_deadline() override {
    if (!retry_.is_exhausted(now())) return ask();
    retry_.stop();
    skip_to(latest_ + 1);
  }

  Peer peer_;
  EventHandlers handlers_;
  std::int64_t backlog_;
  Retry retry_;
  bool is_started_ = false;
  std::int64_t next_ = 0;
  std::int64_t latest_ = 0;
  // Earlier events may never have existed, so they do not count as lost.
  std::int64_t first_owed_ = 0;
  std::int64_t awaited_ = 0;
  std::int64_t asked_up_to_ = 0;
  Instant last_news_{};
  std::map<std::int64_t, msg::Event> events_;  // These are waiting, or were delivered lately.
};

}  // namespace

EventClient::EventClient(Host& host, const Peer& peer, EventHandlers handlers, std::size_t backlog)
    : service_(std::make_unique<EventFollower>(host, peer, std::move(handlers), backlog)) {}

}  // namespace mavloom::service
