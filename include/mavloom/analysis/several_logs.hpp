#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/analysis/report.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/log/compact_table.hpp"
#include "mavloom/log/sessions.hpp"

namespace mavloom::analysis {

inline constexpr std::size_t max_logs_together = 32;

/// Fails with `invalid_argument` for no log, and with `limit_exceeded` past `max_logs_together`.
[[nodiscard]] Result<> check_log_count(std::size_t count);

struct CombinedReport {
  Report report;  ///< Its files are the logs, in the order in which they were given.
  /// For each session of the report, the boot in its `joined_file`. It gives the records of that
  /// file their times, as `SessionReport::logged` does for those of `file`.
  std::vector<std::optional<log::BootSession>> joined_boots;
  /// Copies of the tables that `Report::compute_signals` holds, if any. Tables of the same log can
  /// share their memory: see `log::read_compact_tables`.
  std::vector<log::CompactTable> held_tables;
};

/// Makes one report of several logs. A tlog and an on-board log of one boot are joined as by
/// `analyze_joined`, and each session is joined with its closest match only. The other logs follow
/// side by side, each with the sessions, flights and verdicts that it has alone.
///
/// It fails as `check_log_count` and `analyze` do, and names the log that is at fault.
Result<CombinedReport> analyze_together(std::span<const Input> logs, const Options& options = {});

/// The logs without those whose bytes repeat an earlier one's. Only logs of equal size are read,
/// and only as far as they agree. It fails if one of those cannot be read.
Result<std::vector<Input>> without_repeats(std::span<const Input> logs);

}  // namespace mavloom::analysis
