#include "analysis/input/join.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/flight/armed_period.hpp"
#include "analysis/flight/signals.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::int64_t max_boot_difference_us = 3'000'000;
// Two logs that end at one moment may seem to end this far apart.
constexpr double max_end_difference_s = 3;

constexpr double max_attitude_difference_deg = 5;

// The differences in roll and pitch that nine samples in ten, and three in four, keep within.
struct AttitudeDifference {
  double most_deg = 0;
  double usual_deg = 0;
};

// Empty if the two have too few moments in common.
std::optional<AttitudeDifference> attitude_difference(const SessionData& received,
                                                      const SessionData& onboard) {
  constexpr double max_distance_s = 0.06;
  constexpr std::size_t min_pairs = 5;
  constexpr std::size_t pairs_per_outlier = 10;
  std::vector<double> differences;
  for (const SignalDefinition* angle : {&signals::roll, &signals::pitch}) {
    NearestSample logged(onboard.points(*angle), max_distance_s);
    for (const Point point : received.points(*angle)) {
      const double difference =
          std::remainder(point.value - logged.at(point.time), degrees_per_turn);
      if (is_known(difference)) differences.push_back(std::abs(difference));
    }
  }
  if (differences.size() < min_pairs) return std::nullopt;
  std::ranges::sort(differences);
  const std::size_t last = differences.size() - 1;
  return AttitudeDifference{differences[last - last / pairs_per_outlier],
                            differences[last * 3 / 4]};
}

bool are_of_different_autopilots(const SessionReport& a, const SessionReport& b) {
  return a.autopilot != b.autopilot && a.autopilot != autopilot::Family::other &&
         b.autopilot != autopilot::Family::other;
}

bool only_tlog_has_end(const SessionData& onboard, const SessionData& received) {
  if (received.report.span.end < onboard.report.span.end + max_end_difference_s) return false;
  const std::vector<ArmedPeriod> periods = find_armed_periods(onboard);
  return !periods.empty() && !periods.back().end_is_seen && !periods.back().airborne.empty();
}

void fill_in_identity(AircraftIdentity& identity, const AircraftIdentity& other) {
  if (identity.board_id.empty()) {
    identity.board_id = other.board_id;
    identity.board_record = other.board_record;
  }
  if (!identity.serial_number) identity.serial_number = other.serial_number;
  if (!identity.system_id) identity.system_id = other.system_id;
}

void fill_in(SessionData& session, SessionData other) {
  session.joined = std::make_shared<const SessionData>(other);
  SessionReport& report = session.report;
  report.joined_file = other.report.file;
  session.joined_end = other.report.span.end;
  if (!session.reboot && report.span.end < other.report.span.end + max_end_difference_s)
    session.reboot = other.reboot;
  // A flight is found from one log alone: the other may begin later, or end sooner.
  other.logged.erase(signals::armed);
  other.logged.erase(signals::flying);
  session.logged.merge(other.logged);
  // A parameter is known if either log has it.
  for (SessionParameter& parameter : other.report.parameters)
    report.parameters.push_back(std::move(parameter));
  std::ranges::stable_sort(report.parameters, {}, &SessionParameter::name);
  // Only the on-board log tells defaults, and it may be the one that fills in.
  for (std::size_t i = 1; i < report.parameters.size(); ++i) {
    SessionParameter& kept = report.parameters[i - 1];
    if (kept.name == report.parameters[i].name && !kept.default_value)
      kept.default_value = report.parameters[i].default_value;
  }
  report.parameters.erase(
      std::ranges::unique(report.parameters, {}, &SessionParameter::name).begin(),
      report.parameters.end());
  session.alerts.insert(session.alerts.end(), other.alerts.begin(), other.alerts.end());
  std::ranges::stable_sort(session.alerts, {}, &Alert::time);
  if (session.hazards.empty()) session.hazards = std::move(other.hazards);
  if (other.recording.is_received) session.station_heartbeats = std::move(other.station_heartbeats);
  if (session.motors.commands.empty()) session.motors = std::move(other.motors);
  if (report.mission.empty()) report.mission = std::move(other.report.mission);
  if (report.reached.size() < other.report.reached.size())
    report.reached = std::move(other.report.reached);
  if (report.firmware.empty()) report.firmware = other.report.firmware;
  if (!report.source) report.source = other.report.source;
  fill_in_identity(report.identity, other.report.identity);
  if (!report.boot_utc_us && other.recording.utc_at_zero_us)
    session.recording.utc_at_zero_us = other.recording.utc_at_zero_us;
}

}  // namespace

std::optional<double> mismatch_if_same_boot(const SessionData& received,
                                            const SessionData& onboard) {
  const SessionReport& a = received.report;
  const SessionReport& b = onboard.report;
  if (a.clock != log::ClockKind::boot || b.clock != log::ClockKind::boot ||
      are_of_different_autopilots(a, b))
    return std::nullopt;
  const bool are_dated = a.boot_utc_us && b.boot_utc_us;
  const bool dates_agree =
      are_dated && std::abs(*a.boot_utc_us - *b.boot_utc_us) < max_boot_difference_us;
  if (are_dated && !dates_agree && !onboard.recording.is_dated_by_clock) return std::nullopt;
  const std::optional<AttitudeDifference> difference = attitude_difference(received, onboard);
  if (difference ? difference->most_deg > max_attitude_difference_deg : !dates_agree)
    return std::nullopt;
  // A match of the dates goes before any that rests on the attitudes alone.
  return (difference ? difference->usual_deg : max_attitude_difference_deg) +
         (dates_agree ? 0 : 2 * max_attitude_difference_deg);
}

SessionData join(SessionData received, SessionData onboard) {
  if (!only_tlog_has_end(onboard, received)) {
    fill_in(onboard, std::move(received));
    return onboard;
  }
  fill_in(received, std::move(onboard));
  return received;
}

}  // namespace mavloom::analysis
