#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_reader.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {

/// All that the analysis takes from its logs.
struct LoggedSessions {
  std::vector<SessionData> sessions;
  /// Set if `sessions` are only the first group of a log's. Otherwise the logs' tables are gone.
  std::shared_ptr<const SessionReader> reader;
  unsigned threads = 1;  ///< How many threads are worth using on so much data.
  /// One for each log. It waits for the log's hash, which is computed beside the analysis, and
  /// fails if the log has changed since it was opened.
  std::vector<std::function<Result<ReportFile>()>> files;
};

/// Without `Options::keeps_points`, it reads only the first group of sessions.
Result<LoggedSessions> read_log(const Input& input, const Options& options);

/// Joins each session of a tlog with an on-board log's of the same boot, if there is one. An error
/// names its log.
Result<LoggedSessions> read_logs_together(std::span<const Input> inputs, bool use_threads);

/// Reads a tlog and an on-board log, in either order, and joins their sessions of the same boot.
/// They must have passed `check_joinable`. It fails if they share no boot.
Result<LoggedSessions> read_joined_logs(const Input& first, const Input& second, bool use_threads);

/// Fails unless one is a tlog and the other an on-board log. It reads neither.
[[nodiscard]] Result<> check_joinable(const Input& first, const Input& second);

}  // namespace mavloom::analysis
