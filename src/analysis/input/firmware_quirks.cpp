#include "analysis/input/firmware_quirks.hpp"

#include "analysis/flight/signals.hpp"
#include "analysis/input/signals/signal_mappings.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

// ArduCopter gives its target in two messages, and a ground station may ask for either. The second
// is taken only if it is clearly the more frequent.
void choose_target(SessionData& session, SignalKey target, SignalKey navigation) {
  constexpr double clearly_more = 1.25;
  auto other = session.logged.extract(navigation);
  if (other.empty() || session.is_px4()) return;
  if (static_cast<double>(other.mapped().points.size()) >
      clearly_more * static_cast<double>(session.points(target).size())) {
    session.logged[target] = std::move(other.mapped());
  }
}

// Before version 1.13, PX4 gave vibration as a change of velocity over one step of its estimator.
void convert_old_px4_vibration(SessionData& session) {
  constexpr int first_minor_version_with_acceleration = 13;
  constexpr double step_s = 0.004;
  if (!session.is_px4()) return;
  const std::vector<std::string_view> parts = base::split(session.report.firmware, '.');
  const bool is_old = parts.size() > 2 && parts[0] == "PX4 1" &&
                      base::parse_integer(parts[1]) < first_minor_version_with_acceleration;
  for (const int instance : session.instances_of(signals::vibration)) {
    TimeSeries& series = session.logged.at({signals::vibration, instance});
    if (!is_old && series.source->origin.message != "estimator_status") continue;
    series.points =
        transformed(series.points, [](const Reading& each) { return each.value / step_s; });
  }
}

// Before it had an estimator to report on, ArduCopter left its navigation target stale in the modes
// that do not navigate.
void forget_stale_targets(SessionData& session) {
  constexpr double heartbeat_delay_s = 1;
  if (session.has_wings() || session.find(signals::velocity_ratio) != nullptr ||
      session.find(signals::vibration) != nullptr)
    return;
  const std::vector<ModeChange>& modes = session.report.modes;
  std::vector<Span> manual;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    if (modes[i].name != "STABILIZE" && modes[i].name != "ALT_HOLD") continue;
    append_merged(manual, {modes[i].evidence.time - heartbeat_delay_s,
                           i + 1 < modes.size() ? modes[i + 1].evidence.time : forever});
  }
  for (auto& [key, series] : session.logged) {
    if (series.source->origin.message != "NAV_CONTROLLER_OUTPUT") continue;
    series.points =
        without(series.points, [&](const Reading& each) { return any_holds(manual, each.time); });
  }
}

}  // namespace

void correct_firmware_quirks(SessionData& session) {
  choose_target(session, signals::target_roll, signals::navigation_roll);
  choose_target(session, signals::target_pitch, signals::navigation_pitch);
  convert_old_px4_vibration(session);
  forget_stale_targets(session);
}

}  // namespace mavloom::analysis
