#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/log/columns.hpp"
#include "mavloom/log/session_stamp.hpp"
#include "mavloom/log/type_tables.hpp"

namespace mavloom::log {

/// Gathers the `places` of one `TypeTable`, row by row.
class PlaceColumns {
 public:
  /// Notes the time, epoch, offset and length. A `Table` has them already.
  void add_basics(ByteRange range, std::optional<std::int64_t> time_us, std::uint32_t epoch) {
    times_us_.push_back(time_us.value_or(no_time));
    epochs_.push_back(epoch);
    offsets_.push_back(range.offset);
    lengths_.push_back(static_cast<std::uint32_t>(range.length));
  }
  void reserve_basics(std::size_t rows);
  void add_source(wire::Address source) {
    systems_.push_back(source.system);
    components_.push_back(source.component);
  }
  void add_session_times(const Record& record, SessionStamp stamp);
  void add_doubtful(std::uint64_t offset) { doubtful_offsets_.push_back(offset); }

  std::size_t rows() const { return offsets_.size(); }

  /// Completes a table that has its rows and fields. The basics come from `basics` unless that is
  /// null.
  void finish(TypeTable& table, const Table* basics, Format format);

 private:
  std::vector<std::int64_t> times_us_;
  std::vector<std::uint32_t> epochs_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint32_t> lengths_;
  std::vector<std::uint32_t> systems_;
  std::vector<std::uint8_t> components_;
  std::vector<std::int64_t> boots_us_;
  std::vector<std::int64_t> utcs_us_;
  std::vector<std::uint32_t> sessions_;
  std::vector<double> session_times_s_;
  std::vector<std::uint64_t> doubtful_offsets_;
};

}  // namespace mavloom::log
