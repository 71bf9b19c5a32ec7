#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>

#include "route/topology.hpp"

namespace mavloom::route {

/// Measures how each link of a group brings one system's frames down: its lag behind the fastest
/// link, and its silence. Both are relative to the other links.
class Downlinks {
 public:
  /// A link is "prompt" unless it lags this far behind another, or has been silent this long while
  /// another was heard.
  static constexpr Duration tolerance = std::chrono::milliseconds(500);

  /// Must be called for every frame, before any measurement that is made from that frame.
  void hear(MemberId member, wire::Frame frame, Instant now);
  void measure_by_clock(MemberId member, Duration lag, Instant now);
  /// `member` has brought a copy of a frame that `first` brought at `first_seen`.
  void measure_by_copy(MemberId member, wire::Frame copy, std::optional<MemberId> first,
                       Instant first_seen, Instant now);
  /// An answer has come down `member` this long after its request left, which bounds the link's
  /// lag.
  void limit_lag(MemberId member, Duration round_trip, Instant now);
  /// An answer has come down `member` within `tolerance` of the earliest request that can have
  /// caused it.
  void note_prompt_answer(MemberId member) { links_[member].has_stayed_prompt = true; }
  void forget(MemberId member) { links_.erase(member); }

  bool has_separate_ports() const { return has_separate_ports_; }
  /// The link's lag, or empty if that has never been measured.
  std::optional<Duration> lag(MemberId member, Instant now) const;
  /// Whether the lag rests on the sender's clock, on copies or on a prompt answer. Copies of
  /// heartbeats do not count, as separate ports send identical ones by chance.
  bool is_lag_reliable(MemberId member, Instant now) const;
  /// Whether the sender's clock has just shown that the link is not behind.
  bool is_prompt_by_clock(MemberId member, Instant now) const;
  /// The smallest lag among the links that are not silent.
  Duration least_live_lag(Instant now) const;
  /// How long other links have been heard without this one. It is `Duration::max()` if this one has
  /// never brought a frame.
  Duration silence(MemberId member) const;
  bool is_quiet(MemberId member) const { return silence(member) >= tolerance; }
  Instant last_heard(MemberId member) const;
  /// When the link last brought a frame without lagging.
  Instant last_prompt(MemberId member) const;

  /// Whether every faster link had fallen silent by `left_at`, when a frame left its sender.
  bool was_alone(MemberId member, Instant left_at, Instant now) const;
  /// Whether a lag that was measured by copies, and not by a clock, shows that another link has
  /// already brought something newer.
  bool is_behind_by_copies(MemberId member, Instant now) const;

 private:
  struct Downlink {
    Instant last_heard;
    Instant last_prompt;
    /// When another link was first heard after this one's last frame.
    Instant others_heard_since = never;
    std::optional<Duration> lag;
    Instant measured_at;
    bool is_measured_by_clock = false;
    bool has_stayed_prompt = false;  ///< It has had no gap since a prompt answer.
    bool has_clock = false;          ///< It has been measured by a clock at some time.
    std::optional<Duration> last_copy_lag;
    /// The silence that the link has just ended. A rise in a link's lag first shows as such a gap.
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
  /// The links come from separate ports of the autopilot. Those send identical heartbeats whenever
  /// their counters reach the same number, so copies then measure nothing.
  bool has_separate_ports_ = false;
  /// When the last copy of a frame other than a heartbeat came.
  Instant last_true_copy_ = Instant::min();
};

}  // namespace mavloom::route
