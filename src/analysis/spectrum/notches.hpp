#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/spectrum/peaks.hpp"

namespace mavloom::analysis::spectrum {

/// A notch that moves with the motors, in terms of their fundamental.
struct MovingNotch {
  imu::SpeedSource source = imu::SpeedSource::none;  ///< Without one, it follows the throttle.
  std::vector<int> orders;                           ///< In rising order.
  double usual_hz = 0;
  double usual_throttle = unknown_value;  ///< In percent.
  double lowest_hz = 0;                   ///< It keeps every order out of the control band.
  double highest_hz = 0;
};

struct FixedNotch {
  double hz = 0;
  double width_hz = 0;
  bool is_resonance = false;  ///< Otherwise it may be the motors, whose speed did not vary.
  int order = 1;              ///< `hz` is this multiple of the lowest peak of its series.
  std::vector<int> orders{};  ///< Those of the series that are worth a notch, in rising order.
};

struct WantedNotches {
  std::optional<MovingNotch> moving;
  std::optional<FixedNotch> fixed;
};

struct Proposals {
  std::vector<NotchProposal> notches;
  std::string reason_for_none;  ///< It may be set for one notch while the other is proposed.
};

/// `peaks` are strongest first, and each `spectrum` is an index into `selections`.
Proposals propose_notches(std::span<const Peak> peaks, std::span<const Selection> selections,
                          imu::SpeedSource speed_source, const SessionReport& session);

/// These put notches into the parameters of one autopilot, as its version has them.
Proposals ardupilot_notches(const WantedNotches& wanted, const SessionReport& session);
Proposals px4_notches(const WantedNotches& wanted, const SessionReport& session);

/// A setting, with its present value. `value` is rounded to `decimals`.
NotchSetting setting(const SessionReport& session, std::string name, double value,
                     int decimals = 0);
std::string describe(const MovingNotch& notch, std::string_view follows);
/// Only a harmonic notch covers the whole series.
std::string describe(const FixedNotch& notch, bool is_harmonic = false);

inline constexpr std::string_view notch_names_unknown =
    "The log does not show which notch parameters this firmware has.";
inline constexpr std::string_view notches_in_use =
    "The notch that could take a peak is in use for another, or may be removing it already.";

}  // namespace mavloom::analysis::spectrum
