#include "mavloom/service/events/text_and_event_client.hpp"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/metadata/client.hpp"

namespace mavloom::service {

class TextAndEventClient::Follower final : public Service {
 public:
  Follower(Host& host, const Peer& vehicle, TextAndEventHandlers handlers, std::size_t backlog)
      : Service(host, {}),
        vehicle_(vehicle),
        handlers_(std::move(handlers)),
        texts_(host, [this](const StatusText& text) { take(text); }),
        events_(host, vehicle,
                {[this](const msg::Event& event) { take(event); },
                 [this](std::size_t count) { in_turn([this, count] { tell_loss(count); }); },
                 [this] { take_reset(); }},
                backlog) {}

  ~Follower() override { fetch_.abandon(); }

  void flush() {
    release_events();
    while (!waiting_texts_.empty()) release_first_text();
  }

 private:
  static constexpr std::size_t max_waiting = 2 * EventClient::max_backlog;
  static constexpr std::size_t max_remembered = 256;
  static constexpr Duration time_between_fetches = std::chrono::seconds(30);

  void take(const StatusText& text) {
    if (text.source.system != vehicle_.address.system) return;
    const bool may_repeat_event =
        vehicle_.address.includes(text.source) && (autopilot::is_also_sent_as_event(text.text) ||
                                                   autopilot::is_also_sent_as_check(text.text));
    if (may_repeat_event && waiting_texts_.size() < max_waiting) {
      waiting_texts_.emplace_back(now(), text);
    } else if (handlers_.on_text) {
      handlers_.on_text(text);
    }
  }

  void take(const msg::Event& event) {
    if (now() >= next_fetch_) fetch_metadata();
    in_turn([this, event, time = now()] { tell(event, time); });
  }

  // The metadata is dropped, since the vehicle may have rebooted into another firmware.
  void take_reset() {
    release_events();
    fetch_.abandon();
    next_fetch_ = {};
    has_fetch_failed_ = false;
    interpreter_ = autopilot::EventInterpreter();
    if (handlers_.on_reset) handlers_.on_reset();
  }

  void fetch_metadata() {
    next_fetch_ = never;
    if (!has_fetch_failed_) hold_until_ = now() + longest_wait;
    fetch_ = MetadataClient(host(), vehicle_).fetch_events({[this](const auto& fetched) {
      take_metadata(fetched);
    }});
  }

  void take_metadata(const Outcome<autopilot::EventCatalogue>& fetched) {
    if (fetched) {
      interpreter_ = autopilot::EventInterpreter(fetched.value);
    } else {
      if (fetched.cause == FailureKind::no_answer || fetched.cause == FailureKind::busy ||
          fetched.cause == FailureKind::refused) {
        next_fetch_ = now() + time_between_fetches;
      }
      if (!std::exchange(has_fetch_failed_, true) && handlers_.on_no_metadata)
        handlers_.on_no_metadata(fetched);
    }
    release_events();
  }

  void in_turn(std::function<void()> action) {
    waiting_events_.push_back(std::move(action));
    if (hold_until_ == never || waiting_events_.size() >= max_waiting) release_events();
  }

  void release_events() {
    hold_until_ = never;
    for (const auto& action : std::exchange(waiting_events_, {})) action();
  }

  void tell(const msg::Event& event, Instant time) {
    const autopilot::InterpretedEvent interpreted = interpreter_.take(event);
    if (interpreted.words) {
      if (told_.size() == max_remembered) told_.pop_front();
      told_.emplace_back(time, interpreted);
    }
    if (handlers_.on_event) handlers_.on_event(interpreted);
  }

  void tell_loss(std::size_t count) {
    interpreter_.note_gap();
    if (handlers_.on_lost) handlers_.on_lost(count);
  }

  void release_first_text() {
    const Instant time = waiting_texts_.front().first;
    const StatusText text = std::move(waiting_texts_.front().second);
    waiting_texts_.pop_front();
    const bool is_repeat = std::ranges::any_of(told_, [&](const auto& told) {
      return std::chrono::abs(told.first - time) <= autopilot::event_repeat_window &&
             autopilot::repeats_event(text.text, text.severity, told.second.event,
                                      told.second.text);
    });
    const auto& handler = is_repeat ? handlers_.on_repeating_text : handlers_.on_text;
    if (handler) handler(text);
  }

  Instant deadline() const override {
    if (hold_until_ != never || waiting_texts_.empty()) return hold_until_;
    return waiting_texts_.front().first + autopilot::event_repeat_window;
  }

  void on_deadline() override {
    release_events();
    while (deadline() <= now()) release_first_text();
  }

  Peer vehicle_;
  TextAndEventHandlers handlers_;
  autopilot::EventInterpreter interpreter_;
  Operation fetch_;
  Instant next_fetch_{};
  bool has_fetch_failed_ = false;
  Instant hold_until_ = never;  // `never` while events are not held back.
  std::vector<std::function<void()>> waiting_events_;
  std::deque<std::pair<Instant, StatusText>> waiting_texts_;
  std::deque<std::pair<Instant, autopilot::InterpretedEvent>> told_;
  TextReceiver texts_;
  EventClient events_;
};

TextAndEventClient::TextAndEventClient(Host& host, const Peer& vehicle,
                                       TextAndEventHandlers handlers, std::size_t backlog)
    : follower_(std::make_unique<Follower>(host, vehicle, std::move(handlers), backlog)) {}

TextAndEventClient::~TextAndEventClient() = default;

void TextAndEventClient::flush() { follower_->flush(); }

}  // namespace mavloom::service
