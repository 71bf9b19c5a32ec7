#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/monitor/diagnosis.hpp"
#include "monitor/doctor/link_history.hpp"

namespace mavloom::monitor {

/// The diagnosis that the rules build. Each rule removes the periods that it explains from those
/// left for later rules, so that one fault is not reported as three.
struct DiagnosisBuilder {
  explicit DiagnosisBuilder(const LinkHistory& of) : history(of) {}

  const LinkHistory& history;
  Diagnosis diagnosis;
  /// The streams fall short in these, and no rule has said why.
  Periods slow = history.slow;
  /// Loss in these has no cause yet.
  Periods lossy = without(history.heard, history.transfers);
  /// The vehicle was heard before and after these, and did not restart.
  Periods silences;
  /// Two senders share the address of an autopilot, so its rates and loss mean nothing.
  bool is_confounded = false;

  void add(Problem problem) { diagnosis.findings.push_back(std::move(problem)); }
  void add_cannot_tell(std::string text) { diagnosis.cannot_tell.push_back(std::move(text)); }
};

/// The periods in which a router left frames out. Log downloads are excluded, because a station may
/// omit their data from its own log.
Periods thinned_in(const Periods& periods);

/// Less loss than this is no fault.
inline constexpr double tolerable_loss = 0.02;

// The rules, in the order in which they are applied.
void check_baud(DiagnosisBuilder& builder);
void check_ids(DiagnosisBuilder& builder);
void check_rate_conflict(DiagnosisBuilder& builder);
void check_radio_buffer(DiagnosisBuilder& builder);
void check_thinning(DiagnosisBuilder& builder);
void check_serial_line(DiagnosisBuilder& builder);
void check_signal(DiagnosisBuilder& builder);
void check_slow_streams(DiagnosisBuilder& builder);
void check_other_loss(DiagnosisBuilder& builder);
void check_transfers(DiagnosisBuilder& builder);
void check_no_streams(DiagnosisBuilder& builder);
void check_silent_streams(DiagnosisBuilder& builder);
void check_dialect(DiagnosisBuilder& builder);

/// The judged stream that misses most frames a second, or null if none misses a tenth.
const StreamSummary* slowest(const std::vector<StreamSummary>& summaries);

/// Returns "ATTITUDE is asked for at 50 Hz and arrives at 6.4. " for the slowest stream, and adds
/// its figures to `problem`. The text is empty if no stream is slow.
std::string shortfall_text(const std::vector<StreamSummary>& summaries, Problem& problem);

/// Lists the streams of `periods` in the diagnosis, with rates that leave about a fifth of
/// `capacity` free. Adds the demand to `problem`, and returns advice such as "Ask for every stream
/// at 5 Hz".
std::string fit_streams(DiagnosisBuilder& builder, const Periods& periods, double capacity,
                        Problem& problem);

/// Joins the first six items with commas, and says how many more there are.
std::string list_text(const std::vector<std::string>& items);

/// A rate with two or three digits: "50", "6.4" or "0.25".
std::string hz_text(double hz);

}  // namespace mavloom::monitor
