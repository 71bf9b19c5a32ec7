#pragma once

#include <functional>

#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

struct EntryQuery {
  /// It is asked once for each type, at its first record. If it is empty, all types are wanted.
  std::function<bool(const RecordType&)> is_wanted;
  /// It is asked about every 128 KiB of the log, and ends the pass by returning true.
  std::function<bool()> should_stop;
  /// Lets other threads read and check a long log ahead. They end before the pass returns.
  bool use_threads = true;
};

/// Shows `take` a log's headers, its damage and its records of the wanted types, in order, until it
/// returns false. They are just as a cursor gives them, but the other records are passed over
/// several times faster. All functions are called on the calling thread. It fails if the log has
/// changed or cannot be read.
[[nodiscard]] Result<> read_wanted_entries(const Reader& reader, const EntryQuery& query,
                                           const std::function<bool(const Entry&)>& take);

}  // namespace mavloom::log
