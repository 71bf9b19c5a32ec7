#include "analysis/spectrum/session_spectra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/flight/armed_period.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/input/imu/sources.hpp"
#include "analysis/spectrum/folding.hpp"
#include "analysis/spectrum/judged_peaks.hpp"
#include "analysis/spectrum/notches.hpp"

namespace mavloom::analysis::spectrum {
namespace {

// A tumble or an impact would outweigh the whole flight before it.
bool is_steady_flight(PhaseKind kind) {
  return kind != PhaseKind::ground && kind != PhaseKind::upset && kind != PhaseKind::down;
}

bool holds_whole(const std::vector<Span>& spans, const Segment& segment) {
  return std::ranges::any_of(spans, [&](const Span& span) {
    return span.holds(segment.span.begin) && span.holds(segment.span.end);
  });
}

// Of two sources for one spectrum, the one that ranks higher is used.
auto source_rank(const Selection& selection) {
  const imu::Origin& origin = selection.channel->origin;
  return std::tuple(folding_of(selection).empty(), origin.guard, origin.rate_hz);
}

double share_of_range(const Peak& peak) {
  constexpr double gyro_range_rad_s = 2000 / degrees_per_radian;
  constexpr double accel_range_m_s2 = 16 * gravity_m_s2;
  return peak.amplitude /
         (peak.sensor == InertialSensor::gyro ? gyro_range_rad_s : accel_range_m_s2);
}

Spectrum mean_spectrum(const Selection& selection) {
  const imu::Origin& origin = selection.channel->origin;
  const auto has = [&](double Segment::* reading) {
    return std::ranges::any_of(selection.segments,
                               [&](const Segment* each) { return is_known(each->*reading); });
  };
  Spectrum mean{.sensor = origin.sensor,
                .instance = origin.instance,
                .stage = origin.stage,
                .message = origin.message,
                .rate_hz = origin.rate_hz,
                .resolution_hz = selection.resolution_hz(),
                .segments = selection.segments.size(),
                .sampled_s = selection.sampled_s(),
                .has_throttle = has(&Segment::throttle),
                .has_motor_speed = has(&Segment::motor_hz),
                .folding = folding_of(selection)};
  for (std::size_t axis = 0; axis < mean.density.size(); ++axis)
    mean.density[axis] = mean_density(selection.segments, axis);
  return mean;
}

}  // namespace

SessionSpectra::SessionSpectra(const imu::SessionTables& tables, const Report& report,
                               std::size_t session, bool is_received)
    : index_(session),
      session_(report.sessions[session]),
      logging_advice_(imu::logging_advice(session_, is_received)) {
  std::vector<imu::Stream> streams = imu::read_streams(tables);
  const bool has_fast_samples =
      std::ranges::any_of(streams, [](const imu::Stream& each) { return !each.runs.empty(); });
  Drive drive{{}, imu::read_speeds(tables)};
  speed_source_ = drive.speeds.source;
  for (std::size_t index = 0; index < report.flights.size(); ++index) {
    const Flight& flight = report.flights[index];
    if (flight.session != session) continue;
    FlightTimes& times = flights_[index];
    times.armed = flight.armed;
    for (const Phase& phase : flight.phases) {
      if (is_steady_flight(phase.kind)) append_merged(times.flying, phase.span, time_rounding_s);
    }
    times.controller_oscillates =
        std::ranges::count(flight.causes, CauseKind::tuning, &Cause::kind) > 0 ||
        std::ranges::count(flight.warnings, CauseKind::tuning, &Cause::kind) > 0;
    if (!has_fast_samples) continue;
    const Flight with_points{.signal_list = report.signals_with_points(index)};
    const Signal* throttle = with_points.signal(signals::throttle.id);
    if (throttle == nullptr) throttle = with_points.signal(signals::forward_throttle.id);
    if (throttle != nullptr) drive.throttles.push_back(throttle->points);
  }
  channels_ = make_channels(std::move(streams), drive);
}

Coverage SessionSpectra::cover(SpectrumPeriod period, std::vector<Span> spans) const {
  std::map<std::tuple<InertialSensor, int, FilterStage>, Selection> best;
  for (const Channel& channel : channels_) {
    Selection selection{&channel, {}};
    for (const Segment& segment : channel.segments) {
      if (period == SpectrumPeriod::flying && is_idling(segment)) continue;
      if (period == SpectrumPeriod::logged || holds_whole(spans, segment))
        selection.segments.push_back(&segment);
    }
    if (selection.segments.empty()) continue;
    const imu::Origin& origin = channel.origin;
    Selection& kept = best[{origin.sensor, origin.instance, origin.stage}];
    if (kept.channel == nullptr || source_rank(selection) > source_rank(kept))
      kept = std::move(selection);
  }
  Coverage coverage{period, std::move(spans), {}};
  for (auto& [key, selection] : best) coverage.selections.push_back(std::move(selection));
  return coverage;
}

Coverage SessionSpectra::cover(const SpectrumScope& scope) const {
  if (scope.span) return cover(SpectrumPeriod::chosen, {*scope.span});
  std::vector<Span> flying;
  std::vector<Span> armed;
  for (const auto& [index, flight] : flights_) {
    if (scope.flight && index != *scope.flight) continue;
    flying.insert(flying.end(), flight.flying.begin(), flight.flying.end());
    armed.push_back(flight.armed);
  }
  Coverage coverage = cover(SpectrumPeriod::flying, std::move(flying));
  if (coverage.selections.empty()) coverage = cover(SpectrumPeriod::armed, std::move(armed));
  if (coverage.selections.empty() && !scope.flight)
    coverage = cover(SpectrumPeriod::logged, {session_.span});
  return coverage;
}

// Strong vibration can keep a land detector from seeing that a multicopter is on the ground.
bool SessionSpectra::is_idling(const Segment& segment) const {
  return session_.vehicle == autopilot::VehicleKind::multicopter &&
         segment.throttle < idle_throttle_percent;
}

bool SessionSpectra::is_mostly_flying(const Selection& selection) const {
  const auto flying = std::ranges::count_if(selection.segments, [&](const Segment* segment) {
    return !is_idling(*segment) && std::ranges::any_of(flights_, [&](const auto& flight) {
      return holds_whole(flight.second.flying, *segment);
    });
  });
  return 2 * flying > std::ssize(selection.segments);
}

bool SessionSpectra::controller_oscillates_in(const std::vector<Span>& spans) const {
  return std::ranges::any_of(flights_, [&](const auto& flight) {
    const Span armed = flight.second.armed;
    return flight.second.controller_oscillates && std::ranges::any_of(spans, [&](const Span& span) {
             return span.begin < armed.end && armed.begin < span.end;
           });
  });
}

std::string SessionSpectra::why_no_gyro_spectrum() const {
  const Channel* fastest = nullptr;
  for (const Channel& channel : channels_) {
    if (channel.origin.sensor != InertialSensor::gyro) continue;
    if (!channel.segments.empty()) {
      return fmt::format(
          "The chosen time holds no whole segment of {}, whose samples run from {:.1f} to {:.1f} "
          "s.",
          channel.origin.message, channel.segments.front().span.begin,
          channel.segments.back().span.end);
    }
    if (fastest == nullptr ||
        std::round(channel.origin.rate_hz) > std::round(fastest->origin.rate_hz))
      fastest = &channel;
  }
  if (fastest == nullptr) return "The log holds no records of a gyro's samples.";
  const imu::Origin& origin = fastest->origin;
  if (origin.rate_hz >= imu::min_rate_hz) {
    return fmt::format("{} has samples at {:.0f} Hz, but too few in a row for a spectrum.",
                       origin.message, origin.rate_hz);
  }
  return fmt::format(
      "The fastest gyro samples are those of {}, at {:.3g} Hz. A spectrum needs {} Hz, and the "
      "motors' vibration about 1,000.",
      origin.message, origin.rate_hz, imu::min_rate_hz);
}

void SessionSpectra::add_limitation(SpectrumReport& report) const {
  const Spectrum* fastest = nullptr;
  for (const Spectrum& each : report.spectra) {
    if (each.sensor != InertialSensor::gyro) continue;
    if (each.folding.empty()) return;
    if (fastest == nullptr || each.rate_hz > fastest->rate_hz) fastest = &each;
  }
  report.limitation = fastest != nullptr ? fastest->folding : why_no_gyro_spectrum();
  const bool has_all_samples = std::ranges::any_of(channels_, [](const Channel& channel) {
    return channel.origin.sensor == InertialSensor::gyro && !channel.segments.empty() &&
           channel.origin.guard == imu::FoldGuard::complete;
  });
  if (!has_all_samples) {
    report.advice = logging_advice_;
  } else if (fastest != nullptr && session_.autopilot == autopilot::Family::ardupilot) {
    report.advice =
        "Sample the gyro faster: raise INS_GYRO_RATE, or set INS_LOG_BAT_OPT to 1 (sensor rate).";
  }
}

SpectrumReport SessionSpectra::analyze(const Coverage& coverage) const {
  SpectrumReport report{.session = index_, .period = coverage.period, .spans = coverage.spans};
  const bool oscillates = controller_oscillates_in(coverage.spans);
  std::vector<Peak> peaks;
  for (const Selection& selection : coverage.selections) {
    report.spectra.push_back(mean_spectrum(selection));
    for (Peak& peak : judged_peaks(selection, report.spectra.back(), oscillates)) {
      peak.spectrum = report.spectra.size() - 1;
      peaks.push_back(std::move(peak));
    }
  }
  std::ranges::stable_sort(peaks, std::greater(), share_of_range);
  for (const Peak& peak : peaks)
    (peak.is_doubtful ? report.doubtful_peaks : report.peaks).push_back(peak);
  add_limitation(report);
  if (report.spectra.empty()) return report;

  if (!is_mostly_flying(coverage.selections.front())) {
    report.no_notch_reason = "These samples are not from flight, where the vibration differs.";
    return report;
  }
  Proposals proposals = propose_notches(peaks, coverage.selections, speed_source_, session_);
  report.notches = std::move(proposals.notches);
  report.no_notch_reason = std::move(proposals.reason_for_none);
  return report;
}

}  // namespace mavloom::analysis::spectrum
