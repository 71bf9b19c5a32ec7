#include <algorithm>
#include <deque>

#include "mavloom/messages/timesync.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/time/client.hpp"
#include "mavloom/service/time/server.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// This filter keeps the latest samples, and picks the one with the least possible error: half its
// round trip, plus the drift since. A sample that contradicts that one shows a step of the clock,
// and the filter starts afresh.
class ClockFilter {
 public:
  ClockEstimate add(Duration offset, Duration round_trip, Instant now) {
    const Sample latest{offset, round_trip, now};
    if (!samples_.empty() && !agree(best(now), latest)) samples_.clear();
    if (samples_.size() == max_samples) samples_.pop_front();
    samples_.push_back(latest);
    return {best(now).offset, best(now).round_trip, samples_.size()};
  }

 private:
  static constexpr std::size_t max_samples = 16;
  static constexpr int drift_is_below_one_in = 5000;

  struct Sample {
    Duration offset;
    Duration round_trip;
    Instant time;

    Duration doubt(Instant now) const {
      return round_trip / 2 + (now - time) / drift_is_below_one_in;
    }
  };

  static bool agree(const Sample& earlier, const Sample& later) {
    constexpr Duration coarsest_clock = std::chrono::milliseconds(1);
    return std::chrono::abs(later.offset - earlier.offset) <=
           earlier.doubt(later.time) + later.doubt(later.time) + coarsest_clock;
  }

  const Sample& best(Instant now) const {
    return *std::min_element(samples_.begin(), samples_.end(), [&](auto& left, auto& right) {
      return left.doubt(now) < right.doubt(now);
    });
  }

  std::deque<Sample> samples_;
};

class TimesyncTask final : public Task<ClockEstimate> {
 public:
  // If `wanted` is 0, the task runs until it is cancelled.
  TimesyncTask(Host& host, const Peer& peer, std::size_t wanted, Duration period,
               std::function<void(const ClockEstimate&)> on_estimate,
               Callbacks<ClockEstimate> callbacks)
      : Task(host, peer, ids_of<msg::Timesync>(), std::move(callbacks)),
        wanted_(wanted),
        period_(period),
        on_estimate_(std::move(on_estimate)) {}

 private:
  static constexpr std::size_t max_outstanding = 64;
  // Below this, sums cannot overflow.
  static constexpr std::int64_t largest_clock = std::int64_t{7} << 60U;

  bool relies_on_addressed_answers() const override { return false; }
  void on_start() override { next_request_ = last_answer_ = now(); }
  Instant deadline() const override { return next_request_; }

  void on_deadline() override {
    if (wanted_ > 0 && now() - last_answer_ >= host().patience()) {
      return finish(failed(FailureKind::no_answer, to_text(peer()) + " does not answer TIMESYNC"));
    }
    if (outstanding_.size() == max_outstanding) outstanding_.pop_front();
    outstanding_.push_back(now());
    send(addressed(msg::Timesync{0, outstanding_.back().time_since_epoch().count()}, peer()));
    next_request_ = later(now(), period_);
  }

  // ArduPilot's answers have no target, so only the echoed time tells ours from another station's.
  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto reply = frame.as<msg::Timesync>();
    if (!reply || reply->tc1 <= 0 || reply->tc1 > largest_clock) return;
    const Instant sent{Duration(reply->ts1)};
    if (std::erase(outstanding_, sent) == 0) return;
    const Duration round_trip = now() - sent;
    host().round_trip(peer().address).measure(round_trip);
    last_answer_ = now();
    const ClockEstimate estimate = filter_.add(
        Duration(reply->tc1) - (sent + round_trip / 2).time_since_epoch(), round_trip, now());
    if (on_estimate_) on_estimate_(estimate);
    report({++answers_, wanted_});
    if (answers_ == wanted_) finish(confirmed(), estimate);
  }

  std::size_t wanted_;
  Duration period_;
  std::function<void(const ClockEstimate&)> on_estimate_;
  std::deque<Instant> outstanding_;
  ClockFilter filter_;
  std::size_t answers_ = 0;
  Instant next_request_{};
  Instant last_answer_{};
};

}  // namespace

Operation TimeClient::measure(std::size_t samples, Callbacks<ClockEstimate> callbacks) const {
  return host_->start(std::make_unique<TimesyncTask>(
      *host_, peer_, std::max<std::size_t>(samples, 1), std::chrono::milliseconds(200), nullptr,
      std::move(callbacks)));
}

// Estimates are delivered through `on_progress`, so that they stop when the operation is abandoned.
Operation TimeClient::follow(Duration period,
                             std::function<void(const ClockEstimate&)> on_estimate) const {
  const auto latest = std::make_shared<ClockEstimate>();
  const auto keep = [latest](const ClockEstimate& estimate) { *latest = estimate; };
  auto tell = [latest, on_estimate = std::move(on_estimate)](Progress) { on_estimate(*latest); };
  return host_->start(std::make_unique<TimesyncTask>(
      *host_, peer_, 0, std::max<Duration>(period, std::chrono::milliseconds(1)), keep,
      Callbacks<ClockEstimate>{nullptr, std::move(tell)}));
}

TimeServer::TimeServer(Host& host, Instant boot, autopilot::Family imitates)
    : Service(host, ids_of<msg::Timesync>()), boot_(boot), imitates_(imitates) {}

void TimeServer::on_frame(wire::Frame frame, const Peer& from) {
  const auto request = frame.as<msg::Timesync>();
  if (!request || request->tc1 != 0) return;
  const auto clock = std::max<std::int64_t>((now() - boot_).count(), 1);  // 0 would be a request.
  const msg::Timesync answer{clock, request->ts1};
  send(from.channel, imitates_ == autopilot::Family::ardupilot ? answer : addressed(answer, from));
}

}  // namespace mavloom::service
