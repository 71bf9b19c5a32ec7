#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

/// Follows the reports of the radio on one link, whatever ids it uses.
class RadioTracker {
 public:
  static constexpr Duration lifetime = std::chrono::seconds(3);

  /// Returns whether `frame` was a new report, and not the same one under its other id.
  bool observe(wire::Frame frame, Instant now);

  /// Forgets the latest report, and with it the baseline of errors.
  void restart() { latest_.reset(); }

  /// Empty if the latest report is too old.
  std::optional<RadioReading> read(Instant now) const;

 private:
  std::optional<RadioReading> latest_;
  Instant heard_;
  bool is_legacy_ = false;
  std::uint64_t reports_ = 0;
  Instant baseline_time_;
  std::uint16_t baseline_errors_ = 0;
};

}  // namespace mavloom::monitor
