#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mavloom/analysis/analyze.hpp"

namespace mavloom::report {

/// Puts any record of a session's file on the clock of the report's times.
class SessionClock {
 public:
  /// One for each of the report's sessions.
  static std::vector<SessionClock> of_all(const analysis::Report& report,
                                          std::span<const analysis::Input> logs);

  /// `log_us` is the record's `time_us`, or `log::no_time`.
  double time_of(std::uint64_t offset, std::int64_t log_us) const;

  /// Whether a record has no time, or one far outside the session, as PX4's unset stamps are.
  bool is_stray(std::uint64_t offset, std::int64_t log_us) const;

 private:
  /// A record whose time on both clocks is known.
  struct Anchor {
    std::uint64_t offset;
    std::int64_t log_us;
    double time;
  };

  double unbounded_time_of(std::uint64_t offset, std::int64_t log_us) const;
  void anchor_to_signals(const analysis::Report& report, std::size_t session);
  static void find_anchors(const analysis::Report& report, std::size_t file,
                           const log::Reader& tlog, std::vector<SessionClock>& clocks);

  analysis::Span allowed_;
  bool goes_by_offset_ = false;  ///< The log has no times.
  std::vector<Anchor> anchors_;  ///< By offset.
};

}  // namespace mavloom::report
