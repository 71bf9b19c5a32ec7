#include "analysis/spectrum/folding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/spectrum/motion.hpp"

namespace mavloom::analysis::spectrum {
namespace {

// No vehicle flies with more vibration than this.
constexpr double max_gyro_vibration_rad_s = 5;
constexpr double max_accel_vibration_m_s2 = 100;
// Without measured speeds, higher multiples would cast doubt on too many peaks by chance.
constexpr int max_unmeasured_order = 4;

bool is_guarded(const imu::Origin& origin) {
  constexpr double max_cutoff_share = 0.25;
  if (origin.guard == imu::FoldGuard::complete) return true;
  if (origin.guard == imu::FoldGuard::none || origin.rate_hz < imu::min_unfolded_rate_hz)
    return false;
  return !(origin.cutoff_hz > max_cutoff_share * origin.rate_hz);
}

// The fastest speed of the motors, if they were above half the rate for more than a moment.
std::optional<double> speed_above_half_rate(const Selection& selection) {
  constexpr double max_share = 0.05;
  double fastest_hz = 0;
  double count = 0;
  for (const Segment* segment : selection.segments) {
    if (!(segment->fastest_hz > selection.channel->half_rate_hz())) continue;
    fastest_hz = std::max(fastest_hz, segment->fastest_hz);
    ++count;
  }
  if (count <= max_share * static_cast<double>(selection.segments.size())) return std::nullopt;
  return fastest_hz;
}

// A peak is real if a vibration above half the rate would have to be impossibly strong to make it.
// The one just above is weakened least.
bool is_too_strong_to_be_folded(const Peak& peak, const imu::Origin& origin) {
  const double source_hz = origin.rate_hz - peak.high_hz;
  const double most =
      peak.sensor == InertialSensor::gyro ? max_gyro_vibration_rad_s : max_accel_vibration_m_s2;
  // An average passes sin(x) / x, where the sine is the same for a frequency and its image.
  if (origin.guard == imu::FoldGuard::averaged)
    return peak.amplitude > most * peak.high_hz / source_hz;
  return origin.guard == imu::FoldGuard::low_pass && origin.cutoff_hz < source_hz &&
         peak.amplitude > most * std::pow(origin.cutoff_hz / source_hz, 2);
}

// Motors of unlike speeds spread their harmonics this far from a whole multiple.
bool is_near_multiple(const Peak& higher, const Peak& lower) {
  constexpr double max_error_share = 0.06;
  const double order = std::round(higher.hz / lower.hz);
  return order >= 2 && order < max_unmeasured_order && lower.amplitude > higher.amplitude &&
         std::abs(higher.hz / lower.hz / order - 1) <= max_error_share;
}

class FoldCheck {
 public:
  FoldCheck(std::span<const Peak> peaks, const Selection& selection)
      : peaks_(peaks), selection_(selection), folding_(folding_of(selection)) {}

  std::string doubt_about(const Peak& peak) const {
    const imu::Origin& origin = selection_.channel->origin;
    const bool is_motor = peak.measured_order > 0;
    if (peak.motion == Motion::mirrors &&
        (!is_motor || measured_order_of(peak, selection_, true) > 0))
      return "It moves with the motors as the image of a faster vibration would.";
    if (speed_above_half_rate(selection_)) return folding_;
    if (!folding_.empty() && !is_too_strong_to_be_folded(peak, origin) &&
        !(is_motor && peak.motion == Motion::follows))
      return folding_;
    if (is_motor) return {};
    if (peak.motion == Motion::stays) return image_of_steady_peak(peak);
    if (std::string reason = image_of_moving_line(peak); !reason.empty()) return reason;
    if (peak.motion == Motion::follows) return {};
    if (const int order = measured_order_of(peak, selection_, true); order > 0) {
      return fmt::format("{} times the motors' speed, about {:.0f} Hz, folds down to here.", order,
                         order * peak.motor_hz);
    }
    return image_of_steady_peak(peak);
  }

 private:
  // The multiple of `base` that is shown at `peak`, from above half the rate or below it, or 0.
  int order_between(const Peak& base, const Peak& peak, bool is_folded) const {
    for (int order = 2; order <= max_unmeasured_order; ++order) {
      const double source_hz = order * base.hz;
      const double distance_hz =
          std::abs(folded_hz(source_hz, selection_.channel->origin.rate_hz) - peak.hz);
      if ((source_hz > selection_.channel->half_rate_hz()) == is_folded &&
          distance_hz <= std::max(selection_.resolution_hz(),
                                  (peak.high_hz - peak.low_hz) / (is_folded ? 4 : 2)))
        return order;
    }
    return 0;
  }

  // Where lines cross, or turn back at half the rate, a peak's own motion can mislead.
  std::string image_of_moving_line(const Peak& peak) const {
    constexpr double min_image_share = 0.3;
    constexpr double line_tolerance = 0.04;
    bool is_on_line = false;
    bool is_on_image = false;
    for (const Peak& other : peaks_) {
      if (other.motion == Motion::mirrors && other.measured_order == 0 &&
          other.amplitude >= min_image_share * peak.amplitude &&
          (peak.could_mirror || (peak.motion != Motion::follows && !peak.is_always_there)))
        return "Other vibration folds into these samples, and this may be more of it.";
      if (other.motion != Motion::follows || other.could_mirror) continue;
      const double line_hz = peak.hz * relative_frequency(other) / relative_frequency(peak);
      for (int order = 1; order <= max_unmeasured_order && std::isfinite(line_hz); ++order) {
        // A harmonic moves further than its fundamental, and may be the only one seen to follow.
        is_on_line = is_on_line || std::abs(order * peak.hz - line_hz) <= line_tolerance * line_hz;
        const double source_hz = order * line_hz;
        if (std::abs(folded_hz(source_hz, selection_.channel->origin.rate_hz) - peak.hz) >
            line_tolerance * source_hz)
          continue;
        (source_hz > selection_.channel->half_rate_hz() ? is_on_image : is_on_line) = true;
      }
    }
    if (is_on_line || !(is_on_image || peak.could_mirror)) return {};
    return "It lies or moves where the image of a faster vibration of the motors would.";
  }

  // Some multiple of an unrelated peak often fits by chance. A fundamental shares an axis with its
  // harmonic, and is not far fainter there.
  bool could_be_fundamental(const Peak& base, const Peak& peak) const {
    constexpr double min_base_share = 0.1;
    return std::ranges::any_of(peaks_, [&](const Peak& same) {
      return same.axis == base.axis && same.low_hz <= peak.hz && peak.hz <= same.high_hz &&
             base.amplitude >= min_base_share * same.amplitude;
    });
  }

  // A harmonic of another peak may fold, whatever makes that peak.
  std::string image_of_steady_peak(const Peak& peak) const {
    const auto is_harmonic = [&](const Peak& each) {
      return std::ranges::any_of(
          peaks_, [&](const Peak& base) { return order_between(base, each, false) > 0; });
    };
    if (is_harmonic(peak)) return {};
    for (const Peak& base : peaks_) {
      if (!could_be_fundamental(base, peak)) continue;
      const int order = order_between(base, peak, true);
      const bool is_same = std::abs(base.hz - peak.hz) <= 2 * selection_.resolution_hz();
      const bool moves_otherwise = peak.motion == Motion::stays && base.motion == Motion::follows;
      if (order == 0 || is_same || moves_otherwise || is_harmonic(base) ||
          is_near_multiple(base, peak))
        continue;
      // Each of two peaks may be the other's image. Then the stronger is taken as the source.
      if (order_between(peak, base, true) > 0 && base.amplitude < peak.amplitude) continue;
      return fmt::format("{} times the peak at {:.0f} Hz folds down to here.", order, base.hz);
    }
    return {};
  }

  std::span<const Peak> peaks_;
  const Selection& selection_;
  std::string folding_;
};

}  // namespace

std::string folding_of(const Selection& selection) {
  const imu::Origin& origin = selection.channel->origin;
  if (const std::optional<double> fastest_hz = speed_above_half_rate(selection)) {
    return fmt::format(
        "The motors reach {:.0f} Hz, which is above half the {:.0f} Hz of {}, so their vibration "
        "can appear at any frequency.",
        *fastest_hz, origin.rate_hz, origin.message);
  }
  if (is_guarded(origin)) return {};
  return fmt::format(
      "{} is logged at only {:.0f} Hz, and no filter removes all vibration above {:.0f} Hz, so "
      "that can appear at any frequency.",
      origin.message, origin.rate_hz, origin.rate_hz / 2);
}

void doubt_folded_peaks(std::span<Peak> peaks, const Selection& selection) {
  const FoldCheck check(peaks, selection);
  for (Peak& peak : peaks) {
    peak.reason = check.doubt_about(peak);
    peak.is_doubtful = !peak.reason.empty();
  }
}

}  // namespace mavloom::analysis::spectrum
