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
  /// The share that bulk transfers get while streams compete with them. It is a share of what timed
  /// frames and events leave.
  float bulk_share = 0.5F;
  /// Limits bulk transfers, in bytes/s. It applies only if `budget` is unlimited.
  float bulk_limit = unlimited;
  /// A pass gives no more turns after this long, so that the caller can do other work.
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
  /// Removes a stream, and clears its statistics.
  void remove(Stream& stream);

  /// Reports a new sample of a stream that has no interval.
  void on_sample(Stream& stream, Instant now);
  /// These report that an event or a bulk frame waits. Each kind then gets turns until one is
  /// skipped.
  void on_event() { has_event_ = true; }
  void on_bulk() { has_bulk_ = true; }
  /// Takes the `txbuf` of a RADIO_STATUS from this link's own radio, which may then limit the rate.
  void on_radio_report(std::uint8_t txbuf, Instant now);
  /// Discards what the reports have shown, for when they turn out to be another radio's.
  void forget_radio() { budget_.radio() = {}; }

  void begin_pass(Instant now);
  /// The next turn. It is empty when nothing is due, the budget is spent, or the pass has reached
  /// its time limit.
  std::optional<Turn> next(Instant now);

  /// Answer each turn with one of `sent`, `skip` and `blocked`. The first two also accept a turn
  /// that was not given, from a caller that must keep an order of its own.
  void sent(Turn turn, std::size_t bytes);
  /// Ends a turn in which there was nothing to send.
  void skip(Turn turn);
  /// Reports that the driver has no room for the whole frame. This ends the pass; begin another
  /// when there is room.
  void blocked() { blocked_since_ = now_; }

  /// When to begin the next pass: `never` while idle or blocked.
  Instant deadline() const;

  /// The rate at which frames are paced, in bytes/s: the budget or the radio's rate, whichever is
  /// lower.
  float rate() const { return budget_.rate(); }
  /// The rate that is shared out, in bytes/s: `rate()`, or less if the driver has often been
  /// blocked.
  float capacity() const { return budget_.capacity(); }
  bool is_radio_reporting() const { return budget_.radio().is_reporting(); }
  /// Whether the radio's reports limit the rate.
  bool is_steered() const { return budget_.radio().rate() != unlimited; }
  /// The fraction of its rate that an adjustable stream of priority 1 is allowed.
  float multiplier() const { return multiplier_; }
  /// Whether bulk transfers have lately had less than their share.
  bool is_bulk_owed_a_turn() const { return bulk_.spent_until <= now_; }

 private:
  /// How much of its share of the link a tier (timed frames, events or bulk) has used.
  struct Share {
    Instant spent_until;
    std::uint32_t bytes = 0;  // Since the last review.
    float load = 0;           // In bytes/s.
  };

  // Streams wait in groups of similar interval, each sorted by wake time. A stream therefore nearly
  // always joins at the back, and only the front of each group needs to be looked at.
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
  std::uint8_t reviews_with_bulk_ = 0;  // Reviews since bulk last ran out, up to two.
  bool needs_review_ = true;
  bool was_waiting_ = false;
};

}  // namespace mavloom::schedule
