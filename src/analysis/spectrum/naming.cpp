#include "analysis/spectrum/naming.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/spectrum/motion.hpp"

namespace mavloom::analysis::spectrum {
namespace {

void name(Peak& peak, PeakKind kind, int order, std::string reason) {
  peak.kind = kind;
  peak.order = order;
  peak.reason = std::move(reason);
}

// The whole number of times that `base` goes into `multiple`, or 0. A throttle gives the motors'
// speed only roughly.
int rough_order(double multiple, double base) {
  constexpr double max_error = 0.15;
  const double order = std::round(multiple / base);
  const bool fits = order >= 1 && order <= max_order &&
                    std::abs(multiple / base - order) <= max_error * std::min(order, 2.0);
  return fits ? static_cast<int>(order) : 0;
}

// The relative frequency of the lowest line that follows the motors, or unknown. The strongest such
// peak gives it best, once it is divided by its own order.
double lowest_line(std::span<const Peak> peaks) {
  const auto follows = [](const Peak& peak) {
    return !peak.is_doubtful && peak.motion == Motion::follows;
  };
  const Peak* strongest = nullptr;
  for (const Peak& peak : peaks) {
    if (follows(peak) && (strongest == nullptr || peak.amplitude > strongest->amplitude))
      strongest = &peak;
  }
  if (strongest == nullptr) return unknown_value;
  int order = 1;
  // A harmonic moves further than its fundamental, and may be the only one seen to follow.
  const auto may_follow = [&](const Peak& peak) {
    constexpr double min_share = 0.2;
    return !peak.is_doubtful && peak.motion == Motion::untested && peak.hz >= control_band_hz &&
           peak.amplitude >= min_share * strongest->amplitude;
  };
  for (const Peak& peak : peaks) {
    if (follows(peak) || may_follow(peak))
      order =
          std::max(order, rough_order(relative_frequency(*strongest), relative_frequency(peak)));
  }
  return relative_frequency(*strongest) / order;
}

void name_follower(Peak& peak, int order) {
  peak.is_on_moving_line = order > 0;
  const std::string_view drive = is_known(peak.motor_hz) ? "the motors' speed" : "the throttle";
  if (order == 0) {
    name(peak, PeakKind::unidentified, 0,
         fmt::format("It follows {}, but is no multiple of the lowest line that does.", drive));
  } else if (order == 1) {
    name(peak, PeakKind::motor, 1, fmt::format("It is the lowest line that follows {}.", drive));
  } else {
    name(peak, PeakKind::harmonic, order,
         fmt::format("It lies at {} times the lowest line that follows {}.", order, drive));
  }
}

bool name_as_multiple(Peak& peak, std::span<const Peak> peaks, double resolution_hz) {
  // Any peak is near some high multiple of some faint one.
  constexpr double max_multiple = 4;
  constexpr double min_base_share = 0.2;
  const Peak* lowest = nullptr;
  const double tolerance_hz = std::max(resolution_hz, (peak.high_hz - peak.low_hz) / 4);
  for (const Peak& base : peaks) {
    const double order = std::round(peak.hz / base.hz);
    if (!base.is_doubtful && base.motion != Motion::stays && order >= 2 && order <= max_multiple &&
        base.amplitude >= min_base_share * peak.amplitude &&
        std::abs(order * base.hz - peak.hz) <= tolerance_hz &&
        (lowest == nullptr || base.hz < lowest->hz))
      lowest = &base;
  }
  if (lowest == nullptr) return false;
  const double order = std::round(peak.hz / lowest->hz);
  name(peak, PeakKind::harmonic, static_cast<int>(order),
       fmt::format("It lies at {} times the peak at {:.0f} Hz.", order, lowest->hz));
  return true;
}

std::string_view why_unidentified(const Peak& peak) {
  if (peak.hz < control_band_hz)
    return "It is slow enough to be the controller, a flexing frame or a swinging load.";
  if (is_known(peak.motor_hz))
    return "It is no multiple of the motors' speed, and the log does not show whether it follows "
           "that.";
  if (is_known(peak.throttle))
    return "The log does not show whether it follows the throttle: fly climbs and descents.";
  return "The log has neither throttle nor motor speed to compare it with.";
}

}  // namespace

void name_peaks(std::span<Peak> peaks, const Selection& selection, bool controller_oscillates) {
  const double line = lowest_line(peaks);
  for (Peak& peak : peaks) {
    if (peak.is_doubtful) continue;
    const bool is_slow = peak.hz < control_band_hz;
    const int order = rough_order(relative_frequency(peak), line);
    if (peak.measured_order == 1) {
      name(peak, PeakKind::motor, 1, "It lies at the motors' measured speed.");
    } else if (peak.measured_order > 1) {
      name(peak, PeakKind::harmonic, peak.measured_order,
           fmt::format("It lies at {} times the motors' measured speed.", peak.measured_order));
    } else if (peak.motion == Motion::follows || (peak.motion == Motion::untested && order > 0)) {
      name_follower(peak, order);
    } else if (is_slow && controller_oscillates && peak.sensor == InertialSensor::gyro) {
      name(peak, PeakKind::oscillation, 0,
           "It is slow, and the analyser found the controller to oscillate: lower its gains.");
    } else if (peak.motion == Motion::stays && !is_slow) {
      name(peak, PeakKind::resonance, 0, "It stays where it is while the motors change speed.");
    } else if (is_slow || !name_as_multiple(peak, peaks, selection.resolution_hz())) {
      name(peak, PeakKind::unidentified, 0, std::string(why_unidentified(peak)));
    }
  }
}

}  // namespace mavloom::analysis::spectrum
