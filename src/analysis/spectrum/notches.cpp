#include "analysis/spectrum/notches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/input/firmware_settings.hpp"
#include "analysis/input/imu/session_tables.hpp"
#include "analysis/spectrum/naming.hpp"

namespace mavloom::analysis::spectrum {
namespace {

// Every notch delays the controller, so a peak must be this strong, and this share of the
// strongest, to be worth one. The first is about 0.3 deg/s.
constexpr double min_notched_rad_s = 0.005;
constexpr double min_notched_share = 0.1;
constexpr std::size_t max_notched_orders = 3;

bool is_any_notch_on(const SessionReport& session) {
  constexpr std::string_view switches[] = {
      "INS_HNTCH_ENABLE", "INS_HNTC2_ENABLE", "INS_HNTC3_ENABLE",
      "INS_NOTCH_ENABLE", "IMU_GYRO_NF0_FRQ", "IMU_GYRO_NF1_FRQ",
      "IMU_GYRO_NF_FREQ", "IMU_GYRO_DNF_EN",  "IMU_GYRO_DYN_NF"};
  return std::ranges::any_of(
      switches, [&](std::string_view name) { return last_parameter(session, name) > 0; });
}

bool moves_with_motors(const Peak& peak) {
  return peak.measured_order > 0 || peak.is_on_moving_line;
}

// The strongest peak may come from a climb. A notch that follows the throttle is most exact at its
// reference, so that is taken from the peak nearest to the usual throttle.
void note_usual_speed(MovingNotch& notch, std::span<const Peak* const> peaks,
                      const Selection& selection) {
  const bool is_measured = notch.source != imu::SpeedSource::none;
  std::vector<double> readings;
  for (const Segment* segment : selection.segments) {
    const double reading = is_measured ? segment->motor_hz : segment->throttle;
    if (reading > 0) readings.push_back(reading);
  }
  const double usual = imu::median(std::move(readings));
  const Peak* nearest = peaks.front();
  for (const Peak* peak : peaks) {
    if (std::abs(peak->throttle - usual) < std::abs(nearest->throttle - usual)) nearest = peak;
  }
  notch.usual_hz = is_measured ? usual : nearest->hz / nearest->order;
  if (is_measured || !(usual > 0 && nearest->throttle > 0)) return;
  notch.usual_hz *= std::sqrt(usual / nearest->throttle);
  notch.usual_throttle = usual;
}

// The motors' fundamental in the slowest and fastest twentieth of the segments.
std::pair<double, double> range_of_fundamental(const MovingNotch& notch,
                                               const Selection& selection) {
  constexpr std::size_t tail = 20;
  std::vector<double> speeds;
  for (const Segment* segment : selection.segments) {
    const double hz = notch.source != imu::SpeedSource::none
                          ? segment->motor_hz
                          : notch.usual_hz * std::sqrt(segment->throttle / notch.usual_throttle);
    if (hz > 0) speeds.push_back(hz);
  }
  if (speeds.empty()) return {notch.usual_hz, notch.usual_hz};
  std::ranges::sort(speeds);
  const std::size_t skipped = speeds.size() / tail;
  return {std::min(speeds[skipped], notch.usual_hz), speeds[speeds.size() - 1 - skipped]};
}

std::optional<MovingNotch> moving_notch(std::span<const Peak* const> peaks,
                                        std::span<const Selection> selections,
                                        imu::SpeedSource speed_source) {
  constexpr double margin = 0.9;
  const auto found =
      std::ranges::find_if(peaks, [](const Peak* peak) { return moves_with_motors(*peak); });
  if (found == peaks.end()) return std::nullopt;
  const Peak& strongest = **found;
  const bool is_measured = strongest.measured_order > 0;
  MovingNotch notch{.source = is_measured ? speed_source : imu::SpeedSource::none};
  std::vector<const Peak*> moving;
  for (const Peak* peak : peaks) {
    if (!moves_with_motors(*peak) || (peak->measured_order > 0) != is_measured) continue;
    moving.push_back(peak);
    if (notch.orders.size() < max_notched_orders &&
        std::ranges::count(notch.orders, peak->order) == 0)
      notch.orders.push_back(peak->order);
  }
  std::ranges::sort(notch.orders);
  note_usual_speed(notch, moving, selections[strongest.spectrum]);
  const auto [slowest_hz, fastest_hz] = range_of_fundamental(notch, selections[strongest.spectrum]);
  notch.lowest_hz = std::max(margin * slowest_hz, control_band_hz / notch.orders.front());
  notch.highest_hz = fastest_hz / margin;
  return notch;
}

// A peak that may be the motors' is notched with its multiples, and with its fundamental.
void note_series(FixedNotch& notch, const Peak& strongest, std::span<const Peak* const> peaks) {
  if (strongest.order > 1 && strongest.hz / strongest.order >= control_band_hz)
    notch.order = strongest.order;
  notch.orders = {notch.order};
  if (notch.is_resonance) return;
  const double base_hz = notch.hz / notch.order;
  for (const Peak* peak : peaks) {
    const int order = std::max(peak->order, 1);
    if (peak->low_hz <= order * base_hz && order * base_hz <= peak->high_hz &&
        notch.orders.size() < max_notched_orders && std::ranges::count(notch.orders, order) == 0)
      notch.orders.push_back(order);
  }
  std::ranges::sort(notch.orders);
}

std::optional<FixedNotch> fixed_notch(std::span<const Peak* const> peaks,
                                      std::span<const Selection> selections) {
  // A wider notch would delay the controller more than the peak troubles it.
  constexpr double max_width_share = 0.5;
  constexpr double min_resonance_share = 0.125;
  constexpr double min_width_hz = 10;
  const bool has_moving_peak = std::ranges::any_of(peaks, [](const Peak* peak) {
    return moves_with_motors(*peak) || peak->motion == Motion::follows;
  });
  for (const Peak* peak : peaks) {
    // Beside the motors' peaks, one that is not known to stay may be theirs at another speed.
    if (peak->kind != PeakKind::resonance && (has_moving_peak || !peak->is_always_there)) continue;
    // The window alone makes a tone this wide.
    const double width_hz =
        peak->high_hz - peak->low_hz - 3 * selections[peak->spectrum].resolution_hz();
    if (width_hz > max_width_share * peak->hz) continue;
    const bool is_resonance = peak->kind == PeakKind::resonance;
    // Any other peak may be the motors', which leave a narrow notch as load and voltage change.
    const double share = is_resonance ? min_resonance_share : max_width_share;
    FixedNotch notch{peak->hz, std::max({width_hz, share * peak->hz, min_width_hz}), is_resonance};
    note_series(notch, *peak, peaks);
    return notch;
  }
  return std::nullopt;
}

// "1, 2 and 3".
std::string listed_orders(std::span<const int> orders) {
  std::string text;
  for (const int order : orders)
    text += fmt::format("{}{}", text.empty() ? "" : order == orders.back() ? " and " : ", ", order);
  return text;
}

}  // namespace

Proposals propose_notches(std::span<const Peak> peaks, std::span<const Selection> selections,
                          imu::SpeedSource speed_source, const SessionReport& session) {
  std::vector<const Peak*> left;
  for (const Peak& peak : peaks) {
    if (peak.sensor == InertialSensor::gyro && !peak.is_doubtful) left.push_back(&peak);
  }
  const auto leaves_none = [&](auto is_unfit) {
    std::erase_if(left, is_unfit);
    return left.empty();
  };
  if (left.empty()) return {{}, "The gyro shows no peak that is known to be real."};
  if (leaves_none([](const Peak* peak) { return peak->hz < control_band_hz; })) {
    return {{},
            fmt::format("The gyro's peaks lie below {} Hz, where a notch would delay the "
                        "controller and could make it oscillate.",
                        control_band_hz)};
  }
  const bool has_notch = is_any_notch_on(session);
  if (leaves_none(
          [&](const Peak* peak) { return has_notch && peak->stage != FilterStage::before; }))
    return {{}, "A notch is on, and may hide what it removes: log the gyro before the filters."};
  const double least = std::max(min_notched_rad_s, min_notched_share * left.front()->amplitude);
  if (leaves_none([&](const Peak* peak) { return peak->amplitude < least; }))
    return {{}, "The gyro's peaks are too weak to be worth a notch's delay."};

  const WantedNotches wanted{moving_notch(left, selections, speed_source),
                             fixed_notch(left, selections)};
  if (!wanted.moving && !wanted.fixed)
    return {{},
            "The gyro's peaks are too wide or too brief for a fixed notch, and are not seen to "
            "follow the motors."};
  if (session.autopilot == autopilot::Family::ardupilot) return ardupilot_notches(wanted, session);
  if (session.autopilot == autopilot::Family::px4) return px4_notches(wanted, session);
  return {{}, std::string(notch_names_unknown)};
}

NotchSetting setting(const SessionReport& session, std::string name, double value, int decimals) {
  const double scale = std::pow(10, decimals);
  const std::optional<double> present = last_parameter(session, name);
  return {std::move(name), std::round(value * scale) / scale, present};
}

std::string describe(const MovingNotch& notch, std::string_view follows) {
  return fmt::format("A notch that follows {}, at {} times the motors' {:.0f} Hz.", follows,
                     listed_orders(notch.orders), notch.usual_hz);
}

std::string describe(const FixedNotch& notch, bool is_harmonic) {
  if (notch.is_resonance)
    return fmt::format("A fixed notch on the resonance at {:.0f} Hz.", notch.hz);
  const std::string place = is_harmonic && notch.orders != std::vector{1}
                                ? fmt::format("at {} times {:.0f} Hz", listed_orders(notch.orders),
                                              notch.hz / notch.order)
                                : fmt::format("on the peak at {:.0f} Hz", notch.hz);
  return fmt::format(
      "A fixed notch {}. If the motors make that peak, the notch fits only the throttle that was "
      "flown.",
      place);
}

}  // namespace mavloom::analysis::spectrum
