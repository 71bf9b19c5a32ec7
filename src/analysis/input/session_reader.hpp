#pragma once

#include <cstddef>
#include <vector>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

/// Holds a log's content, from which any of its sessions can be read, any number of times.
class SessionReader {
 public:
  explicit SessionReader(LogContent content);
  SessionReader(const SessionReader&) = delete;
  SessionReader& operator=(const SessionReader&) = delete;

  const LogContent& content() const { return content_; }
  std::size_t count() const { return records_.size(); }

  /// The sessions from `first` up to `end`, which are read side by side.
  std::vector<SessionData> read(std::size_t first, std::size_t end) const;

  /// All sessions, for a reader that is needed no more. This takes less memory than `read`.
  std::vector<SessionData> read_all() &&;

  /// Where a group of sessions ends that begins at `first` and covers a small part of the log. It
  /// has at least one, if one is left.
  std::size_t end_of_group(std::size_t first) const;

 private:
  LogContent content_;
  std::vector<SessionRecords> records_;
};

}  // namespace mavloom::analysis
