#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Chooses one date for an epoch in which UTC may have been set several times. A better source
/// replaces a worse one. Of one source's dates, the one that held for most of the file wins.
class EpochDates {
 public:
  struct Date {
    UtcSource source = UtcSource::none;
    std::int64_t start_utc_us = 0;  ///< When the log began.
    std::optional<std::int64_t> utc_minus_boot_us;
    std::uint64_t held_bytes = 0;
  };

  /// Takes a record that sets UTC, `elapsed_us` into the log.
  void see(const Record& record, std::int64_t elapsed_us);

  /// The epoch ends at that offset. It gives nothing if no record set UTC, and forgets all.
  std::optional<Date> finish(std::uint64_t end);

 private:
  std::vector<Date> dates_;
  std::size_t current_ = 0;
  std::uint64_t current_since_ = 0;
};

}  // namespace mavloom::log
