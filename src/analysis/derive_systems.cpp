#include <algorithm>

#include "analysis/scene.hpp"

// Traces of the battery, the board's supply, and the links to the pilot.

namespace mavloom::analysis {
namespace {

constexpr double max_cell_voltage = 4.36;
constexpr double min_pack_voltage = 3;

// Against the same flight a little earlier, as the load of taking off lowers every battery.
Trace* derive_sag(Scene& scene) {
  const double start = scene.aloft().begin + 1;
  MovingMean earlier_voltage(scene.logged("battery.voltage"));
  MovingMean earlier_current(scene.logged("battery.current"));
  Companion current(scene.logged("battery.current"), 1);
  Trace* sag = scene.derive(
      "battery.sag", "%", scene.history.signal("battery.voltage"), [&](const Point& voltage) {
        if (voltage.time < start + 2) return voltage.value * 0;
        const Span earlier{std::max(start, voltage.time - 15),
                           std::max(start + 2, voltage.time - 8)};
        const double drop = 100 * (1 - voltage.value / earlier_voltage.over(earlier));
        const bool is_from_load = current.at(voltage.time) > 1.5 * earlier_current.over(earlier);
        return is_from_load ? 0 : std::max(drop, 0.0);
      });
  sag->inputs = scene.inputs({"battery.current"});
  return sag;
}

void derive_battery(Scene& scene) {
  const History& history = scene.history;
  const Signal* logged = history.signal("battery.voltage");
  if (logged == nullptr) return;
  const double fullest = highest_of(scene.logged("battery.voltage"));
  if (!(fullest >= min_pack_voltage)) return;  // An input with nothing on it.

  Trace* voltage = scene.copy("battery.voltage");
  const double low = history.parameter({"BATT_LOW_VOLT", "FS_BATT_VOLTAGE", "LOW_VOLT"});
  if (low > 0) voltage->limit = low;
  // A limit above the pack's voltage at rest is meant for another pack.
  if (low <= 0 || low > 1.1 * fullest || history.session.autopilot == Autopilot::px4) {
    voltage->inapplicable = "no low voltage is set for this battery";
  }
  // The fewest cells that could give this voltage, so never too low a reading for each.
  const double cells = std::ceil(fullest / max_cell_voltage);
  Trace* cell = scene.derive("battery.cell", "V", logged,
                             [&](const Point& point) { return point.value / cells; });

  const bool never_moves = first_where(scene.logged("battery.voltage"),
                                       [&](double value) { return value < fullest; }) == nullptr;
  for (Trace* trace : {voltage, cell, derive_sag(scene)}) {
    if (never_moves) trace->cannot_clear = "the voltage never changes, so it may not be measured";
  }
  scene.copy("battery.current");
  Trace* charge = scene.copy("battery.charge");
  if (const double limit = history.parameter({"BAT_LOW_THR"}); charge != nullptr && limit > 0) {
    charge->limit = 100 * limit;
    charge->limit_source = "logged BAT_LOW_THR";
  }
}

void derive_rc(Scene& scene) {
  const History& history = scene.history;
  Trace* lost = scene.copy("rc.lost");
  if (lost != nullptr) {
    if (first_where(history.points("rc.lost"), [](double flag) { return flag == 0; }) == nullptr) {
      lost->inapplicable = "it had no RC link at any time";
    }
    if (history.parameter({"FS_THR_ENABLE"}) == 0) {
      lost->cannot_clear = "the RC failsafe is off, so a loss would not be flagged";
    }
    return;
  }
  const double limit = history.parameter({"FS_THR_VALUE", "THR_FS_VALUE"});
  if (!is_known(limit) || history.parameter({"FS_THR_ENABLE", "THR_FAILSAFE"}) == 0) return;
  lost = scene.derive("rc.lost", "", history.signal("rc.throttle"), [&](const Point& throttle) {
    return throttle.value < limit ? 1 : throttle.value * 0;
  });
  if (lost != nullptr)
    lost->cannot_clear = "only the throttle channel is logged, which a receiver may hold";
}

// At each heartbeat, the longest time since the one before in which nothing else came either.
void derive_silence(Scene& scene, const Signal& heartbeats) {
  std::vector<Points> others;
  for (const std::string_view id : {"roll", "height", "battery.voltage"}) {
    const Signal* other = scene.history.signal(id);
    if (other != nullptr && other->origin.file == heartbeats.origin.file)
      others.emplace_back(other->points);
  }
  double last = unknown_value;
  scene.derive("link.silence", "s", &heartbeats, [&](const Point& beat) {
    const Span since{std::fmin(std::exchange(last, beat.time), beat.time), beat.time};
    double silence = since.length();
    for (const Points other : others) silence = std::min(silence, longest_gap(other, since));
    return silence;
  });
}

}  // namespace

void derive_power(Scene& scene) {
  derive_battery(scene);
  scene.copy("supply");
  const double usual = median_of(scene.logged("supply"));
  scene.derive("supply.swing", "V", scene.history.signal("supply"),
               [&](const Point& point) { return std::abs(point.value - usual); });
}

void derive_links(Scene& scene) {
  const History& history = scene.history;
  derive_rc(scene);
  scene.copy("failsafe");
  scene.copy("link.frame_loss");
  if (const Signal* heartbeats = history.signal("failsafe");
      heartbeats != nullptr && history.contents[heartbeats->origin.file]->is_tlog()) {
    return derive_silence(scene, *heartbeats);
  }
  double connected = unknown_value;
  Trace* silence =
      scene.derive("link.silence", "s", history.signal("link.lost"), [&](const Point& lost) {
        if (lost.value == 0) connected = lost.time;
        return lost.time - connected;
      });
  if (silence != nullptr && !is_known(connected))
    silence->inapplicable = "it had no ground station at any time";
}

}  // namespace mavloom::analysis
