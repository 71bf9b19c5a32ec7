#include "analysis/history.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

// A ground station fetches parameters once, perhaps a boot earlier or later.
std::vector<Parameter> parameters_of(const Stretch& stretch, const Session& session) {
  std::map<std::string_view, double> values;
  for (const log::Parameter& parameter : stretch.content().parameters) {
    if (parameter.place.source != session.source) continue;
    const auto [found, is_new] = values.try_emplace(parameter.name, parameter.value);
    if (parameter.place.range.offset < session.end_offset) found->second = parameter.value;
  }
  std::vector<Parameter> parameters;
  parameters.reserve(values.size());
  for (const auto& [name, value] : values) parameters.push_back({std::string(name), value});
  return parameters;
}

void read_state_events(const Stretch& stretch, History& history) {
  for (const Row& row : stretch.rows("EV")) {
    const double id = row["Id"];
    if (id == 10 || id == 11) history.armings.push_back(row.point(id == 10 ? 1 : 0));
    if (id == 28 || id == 18) history.liftoffs.push_back(row.point(id == 28 ? 1 : 0));
  }
  for (const Row& row : stretch.rows("ARM")) history.armings.push_back(row.point(row["ArmState"]));
  std::ranges::sort(history.armings, {},
                    [](const Point& p) { return std::pair(p.time, p.offset); });
}

// Before it had an estimator to report on, ArduCopter left its navigation target stale in the modes
// that do not navigate.
void forget_stale_targets(History& history) {
  if (history.signal("estimator.velocity") != nullptr || history.signal("vibration") != nullptr)
    return;
  const std::vector<ModeChange>& modes = history.session.modes;
  std::vector<Span> manual;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    if (modes[i].name != "STABILIZE" && modes[i].name != "ALT_HOLD") continue;
    append_merged(manual, {modes[i].evidence.time - 1,
                           i + 1 < modes.size() ? modes[i + 1].evidence.time : forever});
  }
  for (auto& [id, signal] : history.signals) {
    if (signal.origin.message != "NAV_CONTROLLER_OUTPUT") continue;
    std::erase_if(signal.points, [&](const Point& point) { return any_holds(manual, point.time); });
  }
}

void infer_throttle(History& history) {
  const Motors& motors = history.motors;
  if (motors.commands.empty() || history.signal("throttle") != nullptr) return;
  Signal throttle{"throttle", "%", motors.origin(), motors.commands.front().points};
  for (std::size_t i = 0; i < throttle.points.size(); ++i) {
    throttle.points[i].value = 100 * motors.mean_thrust(i);
  }
  history.signals.emplace("throttle", std::move(throttle));
}

// The share of the vehicle's frames that went missing in the last seconds.
void measure_frame_loss(History& history) {
  constexpr double window = 4;
  const Deliveries& deliveries = history.content().deliveries;
  const auto found =
      history.session.source ? deliveries.find(*history.session.source) : deliveries.end();
  const Signal* basis = history.signal("roll");
  const bool has_attitude = basis != nullptr && basis->origin.message == "ATTITUDE" &&
                            basis->points.size() > history.points("armed").size();
  if (!has_attitude) basis = history.signal("armed");
  if (found == deliveries.end() || basis == nullptr) return;
  const std::vector<Delivery>& marks = found->second;
  // `mark` is where the point before was found, and this one is mostly next.
  const auto delivery_at = [&](const Point& point, std::size_t& mark) {
    if (mark + 1 < marks.size() && marks[mark + 1].offset == point.offset) {
      ++mark;
    } else if (mark >= marks.size() || marks[mark].offset != point.offset) {
      const auto near = std::ranges::lower_bound(marks, point.offset, {}, &Delivery::offset);
      mark = static_cast<std::size_t>(near - marks.begin());
    }
    return mark == marks.size() ? Delivery() : marks[mark];
  };
  Signal loss{"link.frame_loss", "%", basis->origin, basis->points};
  if (has_attitude) loss.origin.fields = {"time_boot_ms"};
  std::size_t first = 0;
  std::size_t from_mark = 0;
  std::size_t to_mark = 0;
  for (Point& point : loss.points) {
    while (first + 1 < loss.points.size() && loss.points[first + 1].time <= point.time - window)
      ++first;
    const Delivery from = delivery_at(loss.points[first], from_mark);
    const Delivery to = delivery_at(point, to_mark);
    const auto lost = static_cast<double>(to.lost - from.lost);
    const double share = 100 * lost / (lost + static_cast<double>(to.received - from.received));
    // Across a doubt the count is only a least value, which can show a weak link but no good one.
    point.value = to.doubts == from.doubts || share > weak_link_loss ? share : unknown_value;
  }
  history.signals.emplace("link.frame_loss", std::move(loss));
}

}  // namespace

Signal::Origin Motors::origin() const {
  Signal::Origin all = commands.front().origin;
  for (const Signal& other : std::span(commands).subspan(1))
    all.fields.push_back(other.origin.fields[0]);
  return all;
}

double Motors::thrust(double command) const {
  const double share = std::max((command - floor) / (ceiling - floor), 0.0);
  return (1 - expo) * share + expo * share * share;
}

double Motors::mean_thrust(std::size_t index) const {
  double sum = 0;
  for (const Signal& command : commands) sum += thrust(command.points[index].value);
  return sum / static_cast<double>(commands.size());
}

const Signal* History::signal(std::string_view id) const {
  const auto found = signals.find(id);
  return found == signals.end() ? nullptr : &found->second;
}

Points History::points(std::string_view id) const {
  const Signal* found = signal(id);
  return found == nullptr ? Points() : found->points;
}

double History::parameter(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found =
        std::ranges::lower_bound(session.parameters, name, std::less<>(), &Parameter::name);
    if (found != session.parameters.end() && found->name == name) return found->value;
  }
  return unknown_value;
}

bool History::is_rotorcraft() const {
  return session.vehicle == VehicleKind::multicopter || session.vehicle == VehicleKind::helicopter;
}

bool History::stays_on_surface() const {
  return session.vehicle == VehicleKind::rover || session.vehicle == VehicleKind::submarine;
}

History read_history(const Stretch& stretch, std::vector<const Content*> contents) {
  History history{.contents = std::move(contents), .recorded_after = stretch.recorded_after()};
  stretch.describe(history.session);
  history.has_other_senders =
      std::ranges::any_of(stretch.content().summary.senders, [&](const auto& sender) {
        return stretch.source() && sender.source.system != stretch.source()->system;
      });
  history.session.parameters = parameters_of(stretch, history.session);
  read_notices(stretch, history);
  identify_vehicle(stretch, history);
  history.signals = read_signals(stretch, history.session);
  read_state_events(stretch, history);
  read_modes(stretch, history);
  forget_stale_targets(history);
  read_mission(stretch, history);
  read_motors(stretch, history);
  infer_throttle(history);
  measure_frame_loss(history);
  return history;
}

}  // namespace mavloom::analysis
