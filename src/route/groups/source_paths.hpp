#pragma once

#include <array>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "route/accounting.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::route {

/// Follows one sender across the members of a group: which member is active, how far each lags, and
/// whether a state sample is new.
class SourcePaths {
 public:
  /// The most by which a link may lag another and still have its frames recognised as old.
  static constexpr Duration max_lag = std::chrono::seconds(30);

  struct Arrival {
    std::size_t member;
    wire::MessageId id;
    std::optional<schedule::StateSample> sample;
    bool is_copy;  ///< Another member has carried the same bytes.
    Instant now;
  };

  struct Change {
    enum class Reason { silent, lagging, recovered, reboot };

    Reason cause = Reason::silent;
    std::size_t from = 0;
    std::size_t to = 0;

    friend bool operator==(const Change&, const Change&) = default;
  };

  /// Whether `member` has just carried the same bytes, as happens when a network duplicates a
  /// packet.
  bool is_repeat(std::size_t member, std::uint64_t key, Instant now);

  /// Must be called for every frame, including copies, unless `is_repeat`. Returns the change of
  /// the active member, or the reboot, that the frame caused.
  std::optional<Change> observe(const Arrival& arrival);

  /// Decides on a state sample that has been observed and is no copy.
  OptionalDrop judge(const Arrival& arrival);

  /// How far `member` lags by the sender's clock. It is empty unless the frame just observed
  /// carried that clock, and another member has carried it recently.
  std::optional<Duration> clock_lag(std::size_t member, Instant now) const;

  bool carries_copies(Instant now) const { return now < copies_until_; }

  /// How long ago another port may have sent the content that `member` brings now.
  Duration duplicate_window(std::size_t member) const;

  bool is_forgotten(Instant now) const { return now - last_heard_ > max_lag; }
  void remove_member(std::size_t member);

 private:
  using Kind = std::pair<wire::MessageId, std::uint64_t>;

  /// The sender's boot time, as last read.
  struct Clock {
    Duration reading{};
    Instant read_at;

    Duration at(Instant now) const { return reading + (now - read_at); }
  };

  struct Path {
    bool was_heard = false;
    /// Since when another member has been speaking while this one has not.
    Instant others_heard_since = never;
    /// Since when the member has been neither silent nor lagging.
    Instant steady_since;
    std::optional<Clock> clock;
    bool clock_runs = false;         ///< Some senders leave their time at zero.
    std::map<Kind, Duration> times;  ///< The time in the latest sample of each kind.
    bool awaits_reboot = false;      ///< Another member has shown a reboot, this one not yet.
    bool has_failed = false;
    unsigned copies_in_a_row = 0;
    Duration peak_lag{};
    Instant peak_lag_at;
    /// The latest frames, for `is_repeat`. They are far fewer than the 256 after which a sender may
    /// rightly repeat its bytes.
    std::array<std::pair<std::uint64_t, Instant>, 16> latest_frames{};
    std::size_t frame_count = 0;
  };

  struct Delivery {
    std::optional<Duration> time;
    Instant at;
    std::size_t member = 0;
    Instant last_on_active = Instant{} - max_lag;
    /// The sender's clock at `at`, as that member showed it.
    std::optional<Duration> sender_clock;
  };

  bool follow_clock(Path& path, const Arrival& arrival);
  void follow_liveness(Path& path, Instant now);
  static bool is_quiet_beside_others(const Path& path, Instant now);
  bool is_silent(const Path& path, Instant now) const;
  std::optional<Change> choose_active(const Arrival& arrival);
  bool is_before_reboot(const Path& path, Instant now) const;
  Duration lag_of(const Path& path, Instant now) const;
  bool repeats_other_port(const Delivery& last, const Arrival& arrival) const;
  bool is_older(const Delivery& last, const Arrival& arrival) const;

  std::vector<Path> paths_;
  std::optional<std::size_t> active_;
  std::optional<Clock> delivered_clock_;
  std::map<Kind, Delivery> deliveries_;
  Instant last_heard_;
  /// When the sender began to speak after its latest pause, and after the one before.
  Instant burst_began_;
  Instant previous_burst_began_;
  Instant copies_until_;
  Instant rebooted_at_;
};

}  // namespace mavloom::route
