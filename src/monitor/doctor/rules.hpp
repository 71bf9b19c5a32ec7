#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/monitor/diagnosis.hpp"
#include "monitor/doctor/chart.hpp"

namespace mavloom::monitor {

/// A diagnosis in the making. Each rule takes the periods that it accounts for out of those that
/// later rules have to, so that one fault is not reported as three.
struct Examination {
  explicit Examination(const Chart& of) : chart(of) {}

  const Chart& chart;
  Diagnosis diagnosis;
  /// The streams fall short in these, and no rule has said why.
  Periods slow = chart.short_ones;
  /// Loss in these has no cause yet.
  Periods lossy = without(chart.heard, chart.transfers);
  /// The vehicle was heard before and after these, and did not restart.
  Periods silences;
  /// Two senders share the address of an autopilot, so its rates and loss mean nothing.
  bool is_confounded = false;

  void add(Problem finding) { diagnosis.findings.push_back(std::move(finding)); }
  void doubt(std::string text) { diagnosis.cannot_tell.push_back(std::move(text)); }
};

/// The periods in which a router left frames out. What a station omits from its log is not that.
Periods thinned_in(const Periods& periods);

/// Less loss than this is no fault.
inline constexpr double tolerable_loss = 0.02;

// In the order in which they are applied.
void check_baud(Examination& exam);
void check_ids(Examination& exam);
void check_rate_conflict(Examination& exam);
void check_radio_buffer(Examination& exam);
void check_thinning(Examination& exam);
void check_serial_line(Examination& exam);
void check_signal(Examination& exam);
void check_slow_streams(Examination& exam);
void check_other_loss(Examination& exam);
void check_transfers(Examination& exam);
void check_no_streams(Examination& exam);
void check_silent_streams(Examination& exam);
void check_dialect(Examination& exam);

/// The judged stream that misses most frames a second, or null if none misses a tenth.
const Tally* slowest(const std::vector<Tally>& tallies);

/// "ATTITUDE is asked for at 50 Hz and arrives at 6.4. ", or nothing, and its figures.
std::string shortfall_text(const std::vector<Tally>& tallies, Problem& finding);

/// Shows the streams of `periods` in the diagnosis, with rates that leave a fifth of `capacity`
/// free. Adds the demand to `finding`, and returns advice such as "Ask for every stream at 5 Hz".
std::string fit_streams(Examination& exam, const Periods& periods, double capacity,
                        Problem& finding);

/// The first few, with commas.
std::string list_text(const std::vector<std::string>& items);

/// "50", "6.4" or "0.25".
std::string hz_text(double hz);

}  // namespace mavloom::monitor
