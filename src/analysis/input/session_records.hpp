#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/input/log_content.hpp"

namespace mavloom::analysis {

/// One row of a table, with its time in the session.
struct TimedRow {
  const log::CompactTable* table = nullptr;
  std::size_t index = 0;
  double time = 0;

  /// Finds a field by name, which suits rare records. It gives NaN if there is no such field.
  double operator[](std::string_view field) const;
  Point point(double value) const {
    return {time, value, table->offsets[index], table->length(index)};
  }
};

/// Gives the same as `TimedRow::operator[]` for many rows, with one search of names for each table.
class RowField {
 public:
  /// `name` must outlive this.
  explicit RowField(std::string_view name) : name_(name) {}
  double of(const TimedRow& row);

 private:
  std::string_view name_;
  std::map<const log::CompactTable*, const log::CompactColumn*> columns_;
};

/// The records of one of the log's sessions, as rows in time order.
class SessionRecords {
 public:
  /// They come in the order of their senders, then of the file. A session without any record that
  /// the analysis reads is left out. `content` must outlive them.
  static std::vector<SessionRecords> find_all(const LogContent& content);

  const LogContent& content() const { return *content_; }
  const std::optional<wire::Address>& source() const { return session_->source; }
  bool follows_reboot() const { return session_->follows_reboot; }

  /// The vehicle's tables of a message, lowest instance first.
  std::vector<const log::CompactTable*> tables(std::string_view message) const;

  /// The rows come in time order, without those whose time is at odds with the others'. With an
  /// interval, they are at least that far apart.
  std::vector<TimedRow> rows(const log::CompactTable& table, double interval_s = 0) const;
  std::vector<TimedRow> rows(std::string_view message) const;

  log::ByteRange range() const { return session_->range; }
  bool holds(std::uint64_t offset) const { return session_->holds(offset); }
  double time_of(std::uint64_t offset, std::optional<std::int64_t> log_us) const;
  Evidence quote(const TimedRow& row, std::string_view field) const;

  /// Sets where the session lies, and all about its clock.
  void describe(SessionReport& session) const;

  /// Says for how many seconds a tlog goes on after the vehicle's last record of this session.
  double recorded_after() const { return recorded_after_; }

 private:
  SessionRecords(const LogContent& content, const log::BootSession& session);

  const LogContent* content_;
  const log::BootSession* session_;
  Span span_{forever, -forever};  ///< It covers the records that the analysis reads.
  double recorded_after_ = 0;
};

}  // namespace mavloom::analysis
