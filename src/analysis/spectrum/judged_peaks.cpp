#include "analysis/spectrum/judged_peaks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/input/imu/session_tables.hpp"
#include "analysis/spectrum/folding.hpp"
#include "analysis/spectrum/motion.hpp"
#include "analysis/spectrum/naming.hpp"

namespace mavloom::analysis::spectrum {
namespace {

// The quarter of the segments in which the motors were nearest to their usual speed.
std::optional<Selection> at_usual_speed(const Selection& all, const Spectrum& mean) {
  constexpr std::size_t parts = 4;
  constexpr std::size_t min_segments = 3;
  const auto drive = mean.has_motor_speed ? &Segment::motor_hz : &Segment::throttle;
  Selection usual{all.channel, {}};
  std::vector<double> readings;
  for (const Segment* segment : all.segments) {
    if (!(segment->*drive > 0)) continue;
    usual.segments.push_back(segment);
    readings.push_back(segment->*drive);
  }
  if (readings.size() < parts * min_segments) return std::nullopt;
  const double middle = imu::median(std::move(readings));
  std::ranges::stable_sort(usual.segments, {},
                           [&](const Segment* each) { return std::abs(each->*drive - middle); });
  usual.segments.resize(usual.segments.size() / parts);
  return usual;
}

}  // namespace

std::vector<Peak> judged_peaks(const Selection& selection, const Spectrum& mean,
                               bool controller_oscillates) {
  std::vector<Peak> peaks;
  const std::optional<Selection> usual = at_usual_speed(selection, mean);
  for (std::size_t axis = 0; axis < mean.density.size(); ++axis) {
    for (Peak& peak : find_peaks(selection, axis, mean.density[axis])) {
      note_motion(peak, selection);
      peaks.push_back(std::move(peak));
    }
    if (!usual) continue;
    // Lively flying smears the motors' lines into a plateau, but at one speed they are peaks again.
    for (Peak& peak : find_peaks(*usual, axis, mean_density(usual->segments, axis))) {
      const auto is_found = [&](const Peak& other) {
        return other.axis == axis && other.low_hz <= peak.hz && peak.hz <= other.high_hz;
      };
      note_motion(peak, selection);
      if (peak.motion != Motion::follows && peak.motion != Motion::mirrors) continue;
      const auto found = std::ranges::find_if(peaks, is_found);
      if (found == peaks.end())
        peaks.push_back(std::move(peak));
      else if (found->motion == Motion::untested)
        *found = std::move(peak);
    }
  }
  doubt_folded_peaks(peaks, selection);
  name_peaks(peaks, selection, controller_oscillates);
  return peaks;
}

}  // namespace mavloom::analysis::spectrum
