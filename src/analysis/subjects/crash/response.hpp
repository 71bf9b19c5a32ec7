#pragma once

#include <array>

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis::subjects::crash {

/// How an aircraft's motor commands turned into rotation and lift, in the half minute before a
/// time. It needs no limits from parameters, and does without commands or their geometry.
class Response {
 public:
  Response(const FlightSignals& flight, double healthy_until);

  /// The share of a change in the rates of roll and pitch that the commands in `span` account for.
  /// It is negative if they worked against it, and unknown if the log cannot tell.
  double share_explained(Span span, double roll_deg_s, double pitch_deg_s) const;

  /// The share of the lift in `span` that is missing. Without commands it is measured against the
  /// lift just before. It is 0 if vibration could account for it.
  double lost_lift(Span span) const;

 private:
  struct Axis {
    Points torque;    // What the commands ask for, in shares of one motor's full thrust.
    double trim = 0;  // The torque that held it steady.
    double gain = unknown_value;  // In degrees a second squared. Unknown if the fit is weak.
  };

  std::array<Axis, 2> axes_;  // Roll and pitch.
  Points thrust_;
  Points lift_;
  Span recent_;
};

}  // namespace mavloom::analysis::subjects::crash
