// This file decides whose turn it is, and sharing.cpp decides each stream's rate.
//
// Each waiting stream has a wake time. `choose` takes a due timed stream first, and then an event,
// as long as that tier has not overspent its share of the link. Next comes the due stream or the
// bulk transfer that is closest to being a whole turn late. Overspent tiers get what is left.
//
// A tier's `spent_until` is the time by which its share will have paid for what it has sent. The
// budget paces the whole link in the same way.

#include "mavloom/schedule/scheduler.hpp"

#include <algorithm>
#include <bit>

#include "schedule/seconds.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;

// Timed frames and events go first until they are this far ahead of their share of the link.
constexpr Duration urgent_burst = 1s;
constexpr float timed_share = 0.25F;
constexpr float event_share = 0.6F;

// A sample that would wait longer than this for its turn is held, so that a fresher one can replace
// it.
constexpr Duration freshness = 100ms;

constexpr float least_bulk_share = 0.05F;
constexpr float most_bulk_share = 0.95F;
// The link is shared out anew this often.
constexpr Duration review_interval = 250ms;
// Bulk counts as a whole turn late this long after its share has paid for its last frame.
constexpr Duration bulk_turn_length = 50ms;
// A tier that was idle can save up this much of its share.
constexpr Duration max_saved_share = 250ms;
// A stream's frame size and jitter are moving averages over about this many frames.
constexpr std::uint64_t frames_in_mean_size = 4;
constexpr int frames_in_mean_jitter = 16;

/// The group for streams of this interval. There are four groups for each doubling of the interval,
/// from 1 ms up. Group 0 is for timed streams.
std::uint8_t group_of(Duration interval) {
  const auto steps = static_cast<std::uint64_t>(interval.count()) >> 18U;
  if (steps < 4) return 1;
  const auto doublings = static_cast<unsigned>(std::bit_width(steps)) - 3;
  return std::min<std::uint64_t>(4 * doublings + (steps >> doublings) - 2, 63);
}

}  // namespace

void Scheduler::configure(const SchedulerSettings& settings) {
  settings_ = settings;
  settings_.bulk_share = std::clamp(settings.bulk_share, least_bulk_share, most_bulk_share);
  budget_.set_limit(std::max(1.0F, settings.budget));
  needs_review_ = true;
}

void Scheduler::set(Stream& stream, const StreamSettings& settings, Instant now) {
  if (stream.is_scheduled() && stream.settings_ == settings) return;
  if (!stream.is_scheduled()) {
    link_before(&Stream::registered_, stream, streams_);
    if (streams_ == nullptr) streams_ = &stream;
  }
  dequeue(stream);
  stream.settings_ = settings;
  stream.interval_ = settings.interval;
  stream.multiplier_ = 1;
  stream.frame_size_ = settings.frame_size;
  stream.last_turn_ = now - settings.interval;
  if (!stream.follows_samples()) enqueue(stream, now);
  needs_review_ = true;
}

void Scheduler::remove(Stream& stream) {
  if (!stream.is_scheduled()) return;
  dequeue(stream);
  unlink(&Stream::registered_, stream, streams_);
  stream.samples_ = stream.sent_ = {};
  stream.jitter_ = {};
  stream.frames_ = 0;
  needs_review_ = true;
}

void Scheduler::on_sample(Stream& stream, Instant now) {
  if (!stream.is_scheduled() || !stream.follows_samples()) return;
  stream.samples_.tick(now);
  if (stream.is_due(now)) return;
  Instant wake = std::max(now, stream.last_turn_ + stream.interval_);
  if (const float hz = stream.samples_.hz(now); wake > now + freshness && hz > 0) {
    // It is sent only if no other has come within one and a half of its usual intervals.
    wake = std::max(wake, now + duration_of(1.5F / hz));
  }
  if (stream.waiting_.next != nullptr && wake == stream.wake_) return;
  dequeue(stream);
  enqueue(stream, wake);
}

void Scheduler::on_radio_report(std::uint8_t txbuf, Instant now) {
  budget_.radio().on_report(txbuf, now);
  needs_review_ = true;
}

void Scheduler::begin_pass(Instant now) {
  now_ = pass_start_ = now;
  if (blocked_since_ != never) budget_.add_blocked_time(now - blocked_since_);
  blocked_since_ = never;
  if (needs_review_ || now - last_review_ >= review_interval) review();
}

std::optional<Turn> Scheduler::next(Instant now) {
  now_ = now;
  if (blocked_since_ != never || now - pass_start_ > settings_.pass_limit) return std::nullopt;
  const std::optional<Turn> turn = choose();
  if (turn && budget_.allows_frame(now)) return turn;
  was_waiting_ = turn.has_value();
  return std::nullopt;
}

std::optional<Turn> Scheduler::choose() const {
  Stream* const timed = groups_[timed_group];
  const bool has_timed = timed != nullptr && timed->wake_ <= now_;
  if (has_timed && timed_.spent_until <= now_ + urgent_burst) return Turn{.stream = timed};
  if (has_event_ && events_.spent_until <= now_ + urgent_burst) return Turn{Turn::Kind::event};
  if (const std::optional<Turn> turn = choose_stream_or_bulk()) return turn;
  if (has_event_) return Turn{Turn::Kind::event};
  if (has_timed) return Turn{.stream = timed};
  return std::nullopt;
}

// Of the due streams and bulk, picks the one that would first be a whole turn late.
std::optional<Turn> Scheduler::choose_stream_or_bulk() const {
  Stream* best = nullptr;
  Instant best_limit = never;
  for (std::uint64_t rest = groups_in_use_ & ~(1ULL << timed_group); rest != 0; rest &= rest - 1) {
    Stream* const front = groups_[std::countr_zero(rest)];
    if (front->wake_ > now_) continue;
    const Duration turn_length = front->follows_samples() ? freshness / 2 : front->interval_;
    if (front->wake_ + turn_length >= best_limit) continue;
    best = front;
    best_limit = front->wake_ + turn_length;
  }
  if (bulk_ready_at() <= now_ &&
      (best == nullptr ||
       (bulk_.spent_until <= now_ && bulk_.spent_until + bulk_turn_length < best_limit))) {
    return Turn{Turn::Kind::bulk};
  }
  if (best == nullptr) return std::nullopt;
  return Turn{.stream = best};
}

Instant Scheduler::bulk_ready_at() const {
  return has_bulk_ ? bulk_paced_until_ - detail::Budget::lead : never;
}

void Scheduler::sent(Turn turn, std::size_t bytes) {
  const bool is_timed = turn.stream != nullptr && turn.stream->settings_.kind == StreamKind::timed;
  budget_.spend(bytes, was_waiting_, now_);
  budget_.radio().on_sent(bytes, is_timed);
  if (is_timed) charge(timed_, bytes, timed_share * budget_.capacity(), urgent_burst);

  if (turn.kind == Turn::Kind::event) {
    charge(events_, bytes, event_share * budget_.capacity(), urgent_burst);
  } else if (turn.kind == Turn::Kind::bulk) {
    charge(bulk_, bytes, bulk_rate(), {});
    if (settings_.budget == unlimited) {
      bulk_paced_until_ =
          std::max(bulk_paced_until_, now_) + time_to_send(bytes, settings_.bulk_limit);
    }
  } else if (turn.stream != nullptr && turn.stream->is_scheduled()) {
    Stream& stream = *turn.stream;
    const float weight =
        1.0F / static_cast<float>(std::min<std::uint64_t>(++stream.frames_, frames_in_mean_size));
    stream.frame_size_ += weight * (static_cast<float>(bytes) - stream.frame_size_);
    if (stream.frames_ > 1) {
      const Duration gap = now_ - stream.sent_.last_tick();
      if (stream.frames_ > 2) {
        stream.jitter_ +=
            (std::chrono::abs(gap - stream.last_gap_) - stream.jitter_) / frames_in_mean_jitter;
      }
      stream.last_gap_ = gap;
    }
    stream.sent_.tick(now_);
    end_turn(stream);
  }
}

void Scheduler::skip(Turn turn) {
  if (turn.kind == Turn::Kind::event) has_event_ = false;
  if (turn.kind == Turn::Kind::bulk) {
    has_bulk_ = false;
    reviews_with_bulk_ = 0;
  }
  if (turn.stream == nullptr || !turn.stream->is_scheduled()) return;
  if (turn.stream->follows_samples()) {
    dequeue(*turn.stream);  // Its next sample can use this turn.
  } else {
    turn.stream->frame_size_ /= 2;  // Its demand fades, which frees its share.
    end_turn(*turn.stream);
  }
}

// Sets the time of the stream's next turn. It counts from when this turn was meant to be, which
// keeps the rate exact. After a stall it counts from now, so that no burst follows.
void Scheduler::end_turn(Stream& stream) {
  dequeue(stream);
  const Duration allowance = stream.settings_.kind == StreamKind::timed
                                 ? stream.interval_ / 2
                                 : stream.interval_ + made_up_lateness_;
  const Instant meant = stream.last_turn_ + stream.interval_;
  const bool was_stalled = now_ - meant > 2 * allowance;
  stream.last_turn_ = was_stalled ? now_ : std::clamp(meant, now_ - allowance, now_);
  if (!stream.follows_samples()) enqueue(stream, stream.last_turn_ + stream.interval_);
}

void Scheduler::charge(Share& share, std::size_t bytes, float rate, Duration most_ahead) const {
  share.bytes += bytes;
  share.spent_until = std::clamp(share.spent_until, now_ - max_saved_share, now_ + most_ahead) +
                      time_to_send(bytes, rate);
}

Instant Scheduler::deadline() const {
  if (blocked_since_ != never) return never;
  Instant work = has_event_ ? now_ : bulk_ready_at();
  for (std::uint64_t rest = groups_in_use_; rest != 0; rest &= rest - 1) {
    work = std::min(work, groups_[std::countr_zero(rest)]->wake_);
  }
  if (work == never) return never;
  work = std::max(work, now_);
  return budget_.allows_frame(work) ? work : budget_.ready_at();
}

void Scheduler::link_before(Stream::Link Stream::* ring, Stream& stream, Stream* place) {
  if (place == nullptr) {
    stream.*ring = {&stream, &stream};
    return;
  }
  Stream* const previous = (place->*ring).previous;
  stream.*ring = {previous, place};
  (previous->*ring).next = (place->*ring).previous = &stream;
}

void Scheduler::unlink(Stream::Link Stream::* ring, Stream& stream, Stream*& front) {
  const auto [previous, next] = stream.*ring;
  (previous->*ring).next = next;
  (next->*ring).previous = previous;
  if (front == &stream) front = next == &stream ? nullptr : next;
  stream.*ring = {};
}

void Scheduler::enqueue(Stream& stream, Instant wake) {
  stream.wake_ = wake;
  stream.group_ =
      stream.settings_.kind == StreamKind::timed ? timed_group : group_of(stream.interval_);
  Stream*& front = groups_[stream.group_];
  groups_in_use_ |= 1ULL << stream.group_;
  if (front == nullptr || wake < front->wake_) {
    link_before(&Stream::waiting_, stream, front);
    front = &stream;
    return;
  }
  Stream* before = front->waiting_.previous;
  while (before->wake_ > wake) before = before->waiting_.previous;
  link_before(&Stream::waiting_, stream, before->waiting_.next);
}

void Scheduler::dequeue(Stream& stream) {
  if (stream.waiting_.next == nullptr) return;
  unlink(&Stream::waiting_, stream, groups_[stream.group_]);
  if (groups_[stream.group_] == nullptr) groups_in_use_ &= ~(1ULL << stream.group_);
}

}  // namespace mavloom::schedule
