#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/content.hpp"

namespace mavloom::analysis {

struct Row {
  const log::Table* table = nullptr;
  std::size_t index = 0;
  double time = 0;

  /// By name, for rare records. NaN if there is no such field.
  double operator[](std::string_view field) const;
  Point point(double value) const {
    return {time, value, table->offsets[index], table->lengths[index]};
  }
};

/// The records of one of the log's sessions, as rows in time order.
class Stretch {
 public:
  /// In the order of their senders, then of the file. They need `content` to live.
  static std::vector<Stretch> find_all(const Content& content);

  const Content& content() const { return *content_; }
  const std::optional<wire::Address>& source() const { return session_->source; }
  bool follows_reboot() const { return session_->follows_reboot; }

  /// The vehicle's tables of a message, lowest instance first.
  std::vector<const log::Table*> tables(std::string_view message) const;

  /// In time order, without rows whose time is at odds with the others'.
  std::vector<Row> rows(const log::Table& table) const;
  std::vector<Row> rows(std::string_view message) const;

  bool holds(std::uint64_t offset) const { return session_->holds(offset); }
  double time_of(std::uint64_t offset, std::optional<std::int64_t> log_us) const;
  Evidence quote(const Row& row, std::string_view field) const;

  /// Sets where the session lies, and all about its clock.
  void describe(SessionReport& session) const;

  /// For how long a tlog goes on after the vehicle's last record of this stretch.
  double recorded_after() const { return recorded_after_; }

 private:
  Stretch(const Content& content, const log::BootSession& session);

  const Content* content_;
  const log::BootSession* session_;
  Span span_{forever, -forever};  ///< Of the records that the analysis reads.
  double recorded_after_ = 0;
};

}  // namespace mavloom::analysis
