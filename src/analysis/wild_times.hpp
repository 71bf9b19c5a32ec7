#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "log/contents/gatherers.hpp"

namespace mavloom::analysis {

/// In a table's times: a row that is not to be used.
inline constexpr std::int64_t wild_time = log::no_time + 1;

/// No format protects its time stamps with a checksum. But a log is written in order, so a record's
/// place in the file says nearly when it was made.
class WildTimes final : public log::Listener {
 public:
  void see(const log::Entry& entry) override;
  /// After the last entry, and before the rest.
  void finish();

  /// The table's times, or nothing if all are sound. A wild one becomes `wild_time` or, if the row
  /// is too precious to lose, that of the records before it.
  std::vector<std::int64_t> mended(const log::Table& table, bool keeps_rows) const;
  std::int64_t mended(std::uint64_t offset, std::int64_t time_us) const;

  std::optional<std::int64_t> last_us() const;

 private:
  /// Where the log's clock had moved on by a tenth of a second.
  struct Mark {
    std::uint64_t offset = 0;
    std::int64_t time_us = 0;
    std::uint32_t epoch = 0;
    bool is_lone = true;  ///< No other record has such a time.
  };

  bool is_wild(std::size_t mark) const;
  bool is_unconfirmed(std::uint64_t offset) const;
  bool fits(std::size_t next_mark, std::int64_t time_us) const;
  std::int64_t time_before(std::size_t next_mark) const;

  std::vector<Mark> marks_;
  /// A lone stamp at an end of the log may be wild, or follow a true pause. Giving it another time
  /// could hide that pause, so its record goes, with those that borrow its time.
  std::vector<log::ByteRange> unconfirmed_;
};

}  // namespace mavloom::analysis
