#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "base/silence.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/wire/frame.hpp"
#include "monitor/arrival_rate.hpp"

namespace mavloom::monitor {

/// The latest payload and the rate of each source, message and instance.
class RowTable {
 public:
  /// Rows of unknown ids are limited, as such frames may be noise and must not crowd out real ones.
  static constexpr std::size_t max_unknown_rows = 64;

  explicit RowTable(std::size_t limit) : limit_(limit) {}

  std::size_t limit() const { return limit_; }

  void observe(wire::Frame frame, Instant now);
  void restart();

  /// Without `is_live`, the rows have no rates.
  std::vector<Row> rows(const dialect::Dialect& dialect, bool is_live, Instant now) const;
  std::uint64_t frames_without_row() const { return frames_without_row_; }

 private:
  struct Key {
    wire::Address source;
    wire::MessageId id;
    std::uint64_t instance;
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Entry {
    ArrivalRate arrivals;
    std::vector<std::uint8_t> payload;
    bool is_checked = true;
  };

  Entry* entry_for(wire::Frame frame, Instant now);
  bool make_room(bool is_checked, Instant now);

  std::size_t limit_;
  std::map<Key, Entry> entries_;
  std::size_t unknown_rows_ = 0;
  base::SilenceSearch silent_;
  base::SilenceSearch silent_unknown_;
  std::uint64_t frames_without_row_ = 0;
};

}  // namespace mavloom::monitor
