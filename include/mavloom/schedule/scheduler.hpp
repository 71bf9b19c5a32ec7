#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"
#include "mavloom/schedule/budget.hpp"
#include "mavloom/schedule/stream.hpp"

namespace mavloom::schedule {

struct SchedulerSettings {
  float budget = unlimited;  ///< In bytes/s, above 0.
  /// What bulk transfers get, of what timed frames and events leave, while streams want it too.
  float bulk_share = 0.5F;
  /// Holds bulk transfers, in bytes/s, on a link that has no other limit.
  float bulk_limit = unlimited;
  /// The longest that one pass gives turns.
  Duration pass_limit = std::chrono::milliseconds(5);
};

/// Whose frame goes next.
struct Turn {
  enum class Kind : std::uint8_t { stream, event, bulk };

  Kind kind = Kind::stream;
  Stream* stream = nullptr;
};

/// Decides what goes next on one link: timed streams, then events, then streams and bulk transfers
/// in their shares. It holds no frames, reads no clock and needs no heap.
///
///     scheduler.begin_pass(clock());
///     while (const auto turn = scheduler.next(clock())) {
///       const wire::Bytes frame = newest_frame_for(*turn);
///       if (frame.empty()) scheduler.skip(*turn);
///       else if (uart.write_whole(frame)) scheduler.sent(*turn, frame.size());
///       else scheduler.blocked();
///     }
///     sleep_until(scheduler.deadline());
///
/// A turn costs the same however many streams there are. Four times a second at most, a pass also
/// visits them all to share out the link anew.
class Scheduler {
 public:
  explicit Scheduler(const SchedulerSettings& settings = {}) { configure(settings); }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  void configure(const SchedulerSettings& settings);
  const SchedulerSettings& settings() const { return settings_; }

  /// Adds a stream, which is due at once, or changes one.
  void set(Stream& stream, const StreamSettings& settings, Instant now);
  /// Also forgets its statistics.
  void remove(Stream& stream);

  /// A stream without an interval has a new sample.
  void on_sample(Stream& stream, Instant now);
  /// There is an event or a bulk frame to send. They get turns until one is skipped.
  void on_event() { has_event_ = true; }
  void on_bulk() { has_bulk_ = true; }
  /// The `txbuf` of a RADIO_STATUS from this link's own radio.
  void on_radio_report(std::uint8_t txbuf, Instant now);
  /// The reports have turned out to be of another radio.
  void forget_radio() { budget_.radio() = {}; }

  void begin_pass(Instant now);
  /// Empty when nothing is due, the budget is spent, or the pass has reached its time limit.
  std::optional<Turn> next(Instant now);

  /// Each turn is answered by one of these three. `sent` and `skip` also take a turn that was not
  /// given, from a caller who has to keep an order of its own.
  void sent(Turn turn, std::size_t bytes);
  /// There was nothing to send.
  void skip(Turn turn);
  /// The driver has no room for the whole frame. This ends the pass; begin one when it has.
  void blocked() { blocked_since_ = now_; }

  /// When to begin the next pass: `never` while idle or blocked.
  Instant deadline() const;

  /// What frames are paced at, in bytes/s: the budget or the radio's rate, whichever is lower.
  float rate() const { return budget_.rate(); }
  /// What there is to share out: `rate()`, or less if the driver has been pushing back.
  float capacity() const { return budget_.capacity(); }
  bool is_radio_reporting() const { return budget_.radio().is_reporting(); }
  /// Whether the radio's reports limit the rate.
  bool is_steered() const { return budget_.radio().rate() != unlimited; }
  /// The fraction of its rate that an adjustable stream of priority 1 is allowed.
  float multiplier() const { return multiplier_; }
  /// Whether bulk transfers have lately had less than their share.
  bool is_bulk_owed_a_turn() const { return bulk_.spent_until <= now_; }

 private:
  /// A tier's use of its share of the link.
  struct Share {
    Instant spent_until;
    std::uint32_t bytes = 0;  // Since the last review.
    float load = 0;           // In bytes/s.
  };

  // Streams wait in groups of like interval, each in order of time, so a stream nearly always
  // joins at the back, and only the front of each group is looked at.
  static constexpr std::size_t group_count = 64;
  static constexpr std::uint8_t timed_group = 0;

  static void link_before(Stream::Link Stream::* ring, Stream& stream, Stream* place);
  static void unlink(Stream::Link Stream::* ring, Stream& stream, Stream*& front);
  void enqueue(Stream& stream, Instant wake);
  void dequeue(Stream& stream);
  void end_turn(Stream& stream);
  std::optional<Turn> choose() const;
  std::optional<Turn> choose_stream_or_bulk() const;
  Instant bulk_ready_at() const;
  float bulk_rate() const;
  void charge(Share& share, std::size_t bytes, float rate, Duration most_ahead) const;

  template <class Visit>
  void for_each_stream(Visit visit);
  void review();
  float room_for_streams(float constant_load) const;
  void share_out(float room);
  void slow_down(Stream& stream, float multiplier);

  SchedulerSettings settings_;
  detail::Budget budget_;
  Stream* streams_ = nullptr;
  std::array<Stream*, group_count> groups_{};
  std::uint64_t groups_in_use_ = 0;
  Share timed_;
  Share events_;
  Share bulk_;
  Instant now_;
  Instant pass_start_;
  Instant last_review_;
  Instant blocked_since_ = never;
  Instant bulk_paced_until_;
  Duration made_up_lateness_{};
  float multiplier_ = 1;
  bool has_event_ = false;
  bool has_bulk_ = false;
  std::uint8_t reviews_with_bulk_ = 0;  // Since it last ran out, up to two.
  bool needs_review_ = true;
  bool was_waiting_ = false;
};

}  // namespace mavloom::schedule
