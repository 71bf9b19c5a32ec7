#include "analysis/spectrum/motion.hpp"

#include <algorithm>
#include <cmath>

namespace mavloom::analysis::spectrum {
namespace {

// A verdict needs this many segments that can tell, and this share of them.
constexpr int min_votes = 4;
constexpr double min_agreement = 0.7;
// In one segment, noise seldom reaches this multiple of its mean.
constexpr double min_segment_prominence = 10;
// A peak that is known to exist counts as present from this multiple.
constexpr double min_floor_multiple = 5;
// A measured speed may be off by this share.
constexpr double speed_tolerance = 0.02;
// A rotor's speed goes with the root of its thrust, and a throttle asks for thrust or for speed.
constexpr double min_throttle_exponent = 0.4;
constexpr double max_throttle_exponent = 1;
constexpr double min_throttle_percent = 5;

struct Band {
  double low_hz = 0;
  double high_hz = 0;
};

// Where the samples show a band of vibration. One that spans a fold covers the fold itself.
Band folded_band(Band band, double rate_hz) {
  const double half_hz = rate_hz / 2;
  const double one = folded_hz(band.low_hz, rate_hz);
  const double other = folded_hz(band.high_hz, rate_hz);
  Band shown{std::min(one, other), std::max(one, other)};
  const double folds = std::floor(band.high_hz / half_hz) - std::floor(band.low_hz / half_hz);
  if (folds > 1) return {0, half_hz};
  if (folds == 1) {
    const bool spans_top = std::fmod(std::floor(band.low_hz / half_hz), 2) == 0;
    shown = spans_top ? Band{shown.low_hz, half_hz} : Band{0, shown.high_hz};
  }
  return shown;
}

class Votes {
 public:
  void add(bool agrees) {
    ++count_;
    agreeing_ += agrees ? 1 : 0;
  }
  // It is 0 if too few segments could tell.
  double agreement() const { return count_ >= min_votes ? 1.0 * agreeing_ / count_ : 0; }

 private:
  int count_ = 0;
  int agreeing_ = 0;
};

class MotionTest {
 public:
  MotionTest(const Peak& peak, const Selection& selection)
      : peak_(peak),
        selection_(selection),
        here_(selection, peak.hz - selection.resolution_hz(), peak.hz + selection.resolution_hz()) {
  }

  // It stays if it is still there when a motor's vibration would have left its whole width.
  bool stays() const {
    constexpr double min_level_share = 0.05;

    const double least =
        std::max(min_floor_multiple * peak_.floor_density, min_level_share * peak_.top_density);
    Votes votes;
    for (const Segment* segment : selection_.segments) {
      const Band moved = moved_band(*segment, peak_.hz);
      if (moved.low_hz > peak_.high_hz + margin_hz() || moved.high_hz < peak_.low_hz - margin_hz())
        votes.add(here_.top(*segment, peak_.axis) >= least);
    }
    return votes.agreement() >= min_agreement;
  }

  bool is_always_there() const {
    constexpr double min_level_share = 0.2;
    const double least =
        std::max(min_floor_multiple * peak_.floor_density, min_level_share * peak_.top_density);
    Votes votes;
    for (const Segment* segment : selection_.segments)
      votes.add(here_.top(*segment, peak_.axis) >= least);
    return votes.agreement() >= min_agreement;
  }

  // How often its power goes where a motor's vibration would, whose true frequency is `source_hz`.
  double agreement_with(double source_hz) const {
    constexpr double min_gain = 2;
    constexpr double max_left_share = 0.25;
    constexpr double min_level_share = 0.03;
    const double least =
        std::max(min_segment_prominence * peak_.floor_density, min_level_share * peak_.top_density);
    // A far stronger line that passes by is another vibration.
    constexpr double max_growth = 30;
    double most = 0;
    for (const Segment* segment : selection_.segments)
      most = std::max(most, max_growth * here_.top(*segment, peak_.axis));
    Votes votes;
    for (const Segment* segment : selection_.segments) {
      const Band moved = moved_band(*segment, source_hz);
      if (!is_known(moved.low_hz)) continue;
      const Band shown = folded_band(moved, selection_.channel->origin.rate_hz);
      if (shown.low_hz < peak_.hz + margin_hz() && shown.high_hz > peak_.hz - margin_hz()) continue;
      const double slack_hz = selection_.resolution_hz() + speed_tolerance * source_hz;
      const double there = Bins(selection_, shown.low_hz - slack_hz, shown.high_hz + slack_hz)
                               .top(*segment, peak_.axis);
      const double here = here_.top(*segment, peak_.axis);
      // An image moves so fast that it leaves nothing behind.
      const bool has_left = source_hz == peak_.hz || here < max_left_share * peak_.top_density;
      votes.add(has_left && there >= least && there <= most && there >= min_gain * here);
    }
    return votes.agreement();
  }

 private:
  // A tone fills two bins to each side.
  double margin_hz() const {
    return std::max(2 * selection_.resolution_hz(), speed_tolerance * peak_.hz);
  }

  // Where a motor's vibration at `hz` would be during a segment. It is unknown without the drive.
  Band moved_band(const Segment& segment, double hz) const {
    if (is_known(peak_.motor_hz)) {
      const double moved_hz = hz * segment.motor_hz / peak_.motor_hz;
      return {moved_hz, moved_hz};
    }
    if (!(segment.throttle >= min_throttle_percent && peak_.throttle >= min_throttle_percent))
      return {unknown_value, unknown_value};
    const double ratio = segment.throttle / peak_.throttle;
    const double one = hz * std::pow(ratio, min_throttle_exponent);
    const double other = hz * std::pow(ratio, max_throttle_exponent);
    return {std::min(one, other), std::max(one, other)};
  }

  const Peak& peak_;
  const Selection& selection_;
  Bins here_;
};

// The share of a peak's power that lies where a multiple of the motors' speeds would show.
double share_at_order(const Peak& peak, const Selection& selection, int order, bool is_folded) {
  const Bins bins(selection, peak.low_hz, peak.high_hz);
  double matching = 0;
  double all = 0;
  for (const Segment* segment : selection.segments) {
    if (!is_known(segment->motor_hz)) continue;
    const double power = bins.sum(*segment, peak.axis);
    all += power;
    Band source{order * segment->slowest_hz * (1 - speed_tolerance),
                order * segment->fastest_hz * (1 + speed_tolerance)};
    const double half_hz = selection.channel->half_rate_hz();
    if (is_folded)
      source.low_hz = std::max(source.low_hz, half_hz);
    else
      source.high_hz = std::min(source.high_hz, half_hz);
    if (source.low_hz > source.high_hz) continue;
    const Band shown = folded_band(source, selection.channel->origin.rate_hz);
    const double hz =
        static_cast<double>(bins.strongest(*segment, peak.axis)) * selection.resolution_hz();
    if (hz >= shown.low_hz - selection.resolution_hz() &&
        hz <= shown.high_hz + selection.resolution_hz())
      matching += power;
  }
  return all > 0 ? matching / all : 0;
}

}  // namespace

double folded_hz(double hz, double rate_hz) { return std::abs(std::remainder(hz, rate_hz)); }

void note_motion(Peak& peak, const Selection& selection) {
  const MotionTest test(peak, selection);
  if (test.stays()) {
    peak.motion = Motion::stays;
    return;
  }
  const double rate_hz = selection.channel->origin.rate_hz;
  peak.is_always_there = test.is_always_there();
  const double direct = test.agreement_with(peak.hz);
  double as_image = 0;
  for (const double fold_hz : {rate_hz, 2 * rate_hz}) {
    as_image = std::max(
        {as_image, test.agreement_with(fold_hz - peak.hz), test.agreement_with(fold_hz + peak.hz)});
  }
  // An image moves so far that it meets other lines by chance, so it must explain much more.
  constexpr double min_lead = 0.4;
  peak.could_mirror = as_image >= std::max(min_agreement, direct);
  if (direct >= min_agreement)
    peak.motion = Motion::follows;
  else if (peak.could_mirror && as_image >= direct + min_lead)
    peak.motion = Motion::mirrors;
  peak.measured_order = measured_order_of(peak, selection, false);
}

double relative_frequency(const Peak& peak) {
  return peak.hz / (is_known(peak.motor_hz) ? peak.motor_hz : std::sqrt(peak.throttle));
}

int measured_order_of(const Peak& peak, const Selection& selection, bool is_folded) {
  if (!(peak.motor_hz > 0)) return 0;
  // Motors of unlike speeds cover several multiples, of which the nearest is the likeliest.
  const double nearest = std::max(1.0, std::round(peak.hz / peak.motor_hz));
  for (int order = 1; order <= max_order; ++order) {
    if ((is_folded || order == nearest) &&
        share_at_order(peak, selection, order, is_folded) >= min_agreement)
      return order;
  }
  return 0;
}

}  // namespace mavloom::analysis::spectrum
