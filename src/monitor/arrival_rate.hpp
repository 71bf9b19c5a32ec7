#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"

namespace mavloom::monitor {

/// No rate is reported until it has been measured for this long.
inline constexpr Duration shortest_measurement = std::chrono::seconds(1);

/// The recent rate of one stream. It is measured from arrival to arrival, so a 1 Hz stream reads
/// 1.0 whenever it is asked, and it needs no tick.
class ArrivalRate {
 public:
  struct Reading {
    std::optional<double> hz;
    std::optional<double> bytes_per_s;
    std::optional<Duration> jitter;
    bool is_stale = false;
  };

  void add(std::size_t bytes, Instant now);

  /// Measures anew from the next arrival.
  void restart() { mark_count_ = 0; }

  std::uint64_t count() const { return latest_.count; }
  Instant latest() const { return latest_.time; }
  std::optional<double> mean_hz() const;
  Reading read(Instant now) const;

 private:
  // The totals just after an arrival.
  struct Mark {
    Instant time;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    double squared_intervals = 0;
  };

  const Mark& window_start() const;

  Mark latest_;
  std::array<Mark, 4> marks_;  // Newest first.
  std::size_t mark_count_ = 0;
  Instant next_mark_;
  Instant first_;
};

}  // namespace mavloom::monitor
