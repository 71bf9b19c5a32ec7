#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

class FormatParser;

/// The sources of a log's date, from the least trusted to the most.
enum class UtcRank : std::uint8_t {
  clock,  ///< A real-time clock, or any message that is stamped with a date.
  gps_without_height,
  second_gps,
  gps,
  system_time,  ///< In a tlog, only this pairs the date with the time since boot.
};

/// One reading of UTC, and the time on the sender's own clock at which it was taken.
struct UtcSample {
  std::int64_t utc_us = 0;
  std::int64_t clock_us = 0;
  UtcRank rank = UtcRank::clock;

  std::int64_t offset_us() const { return utc_us - clock_us; }
};

/// The rank of a receiver's time, or nothing if it has no fix. `fix` counts as MAVLink's does.
std::optional<UtcRank> rank_of_fix(std::int64_t fix, bool is_second_receiver);

/// An old receiver's week number has run over, and its dates are 1,024 weeks early. This gives the
/// weeks to add: no log of these formats is from before 2010.
std::int64_t weeks_lost_by_receiver(std::int64_t utc_us);

inline constexpr std::int64_t week_us = std::int64_t{604'800} * 1'000'000;

/// Decides between samples by looking ahead in the log. Copies share their results, so that every
/// pass gives the same dates and only the first pays for them.
class UtcVotes {
 public:
  struct Winner {
    UtcSample sample;  ///< An early and typical one of the best rank, among those that agree.
    std::size_t support = 0;
  };

  /// Looks at the samples that follow `sample` on the same `timeline`. `parser` has just given
  /// `record`. It throws `SourceFailed`.
  Winner hold(const Record& record, std::uint64_t timeline, const UtcSample& sample,
              const FormatParser& parser) const;

  /// Returns true if a vote is being held, which then has taken the sample.
  bool collects(std::uint64_t timeline, const UtcSample& sample) const;

 private:
  struct Shared {
    std::map<std::uint64_t, Winner> winners;  // By the record's offset.
    std::uint64_t spent_bytes = 0;
    std::optional<std::uint64_t> open_timeline;
    std::vector<UtcSample> ballot;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

/// Keeps UTC running on with one run of a sender's clock. It follows the samples that agree with
/// it, and steps only when many in a row disagree alike.
class UtcClock {
 public:
  /// `timeline` stands for the sender and the run of its clock. Another one starts afresh. This
  /// sets `record.sets_utc`, and the other arguments are those of `UtcVotes::hold`.
  void take(Record& record, std::uint64_t timeline, UtcSample sample, const UtcVotes& votes,
            const FormatParser& parser);

  /// Whether it knows UTC on that timeline.
  bool runs_on(std::uint64_t timeline) const { return timeline_ == timeline; }
  std::int64_t offset_us() const { return offset_us_; }

 private:
  void set(const UtcSample& sample, std::size_t support);

  std::uint64_t timeline_ = UINT64_MAX;
  std::int64_t offset_us_ = 0;
  UtcRank rank_ = UtcRank::clock;
  std::size_t support_ = 0;
  bool is_announced_ = false;
  std::int64_t last_utc_us_ = 0;
  std::int64_t last_offset_us_ = 0;
  std::int64_t rival_offset_us_ = 0;
  std::size_t rival_support_ = 0;
};

}  // namespace mavloom::log
