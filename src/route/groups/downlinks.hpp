#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>

#include "route/topology.hpp"

namespace mavloom::route {

/// How each link of a group brings one system's frames: how far behind the promptest, and for how
/// long it has brought none. Both are measured against the other links.
class Downlinks {
 public:
  /// A link that is this far behind another, or has been silent beside it, is not prompt.
  static constexpr Duration tolerance = std::chrono::milliseconds(500);

  /// Sees every frame, before the measurements that it allows.
  void hear(MemberId member, wire::Frame frame, Instant now);
  void measure_by_clock(MemberId member, Duration lag, Instant now);
  /// `member` has brought a copy of what `first` brought at `first_seen`.
  void measure_by_copy(MemberId member, wire::Frame copy, std::optional<MemberId> first,
                       Instant first_seen, Instant now);
  /// An answer has come down `member` this long after its request left.
  void limit_lag(MemberId member, Duration round_trip, Instant now);
  /// An answer has come down `member` within `tolerance` of the first request that can have drawn
  /// it.
  void note_prompt_answer(MemberId member) { links_[member].has_stayed_prompt = true; }
  void forget(MemberId member) { links_.erase(member); }

  bool has_separate_ports() const { return has_separate_ports_; }
  /// Empty if it has never been measured.
  std::optional<Duration> lag(MemberId member, Instant now) const;
  /// Whether a clock, true copies or a prompt answer have measured it. Heartbeats that look alike
  /// can deceive.
  bool is_lag_reliable(MemberId member, Instant now) const;
  /// Whether the sender's clock has just shown that the link is not behind.
  bool is_prompt_by_clock(MemberId member, Instant now) const;
  /// Of the promptest link that is not silent.
  Duration least_live_lag(Instant now) const;
  /// `Duration::max()` if it has never brought a frame.
  Duration silence(MemberId member) const;
  bool is_quiet(MemberId member) const { return silence(member) >= tolerance; }
  Instant last_heard(MemberId member) const;
  /// When it last brought a frame without being behind.
  Instant last_prompt(MemberId member) const;

  /// Whether every prompter link had fallen silent by the time at which a frame left its sender.
  bool was_alone(MemberId member, Instant left_at, Instant now) const;
  /// Whether copies, for want of a clock, show that another link has brought something newer.
  bool is_behind_by_copies(MemberId member, Instant now) const;

 private:
  struct Downlink {
    Instant last_heard;
    Instant last_prompt;
    Instant others_heard_since = never;  ///< When another first spoke after its last frame.
    std::optional<Duration> lag;
    Instant measured_at;
    bool is_measured_by_clock = false;
    bool has_stayed_prompt = false;  ///< It has had no gap since a prompt answer.
    bool has_clock = false;          ///< It has ever been measured so.
    std::optional<Duration> last_copy_lag;
    /// The silence that it has just ended. A link that turns late does so with such a gap.
    Duration gap{};
    Instant gap_ended;
    /// The recent sequence numbers under which it brought something other than a heartbeat.
    std::bitset<256> other_messages;
  };

  static std::optional<Duration> lag_of(const Downlink& link, Instant now);
  Duration silence_of(const Downlink& link) const;
  void compare_sequences(Downlink& link, wire::Frame frame, Instant now);
  void note_separate_ports();
  static void set_lag(Downlink& link, Duration lag, Instant now);

  std::map<MemberId, Downlink> links_;
  Instant last_heard_;
  /// Two ports send the same heartbeat whenever their counters reach the same number.
  bool has_separate_ports_ = false;
  Instant last_true_copy_ = Instant::min();  ///< Of something other than a heartbeat.
};

}  // namespace mavloom::route
