#include "analysis/flight/session_data.hpp"

#include <algorithm>

namespace mavloom::analysis {

TimeSeries MotorOutputs::all_together() const {
  SignalSource all = *commands.front().source;
  for (const TimeSeries& other : std::span(commands).subspan(1)) {
    all.origin.fields.push_back(other.source->origin.fields.front());
    all.fields.push_back(other.source->fields.front());
  }
  return {commands.front().points, std::make_shared<const SignalSource>(std::move(all))};
}

double MotorOutputs::thrust(double command_us) const {
  const double share = std::max((command_us - floor_us) / (ceiling_us - floor_us), 0.0);
  return (1 - expo) * share + expo * share * share;
}

double MotorOutputs::mean_thrust(std::size_t index) const {
  double sum = 0;
  for (const TimeSeries& command : commands) sum += thrust(command.points.value(index));
  return sum / static_cast<double>(commands.size());
}

const TimeSeries* SessionData::find(SignalKey key) const {
  const auto found = logged.find(key);
  return found == logged.end() ? nullptr : &found->second;
}

Points SessionData::points(SignalKey key) const {
  const TimeSeries* found = find(key);
  return found == nullptr ? Points() : found->points;
}

std::vector<int> SessionData::instances_of(const SignalDefinition& signal) const {
  return instances_in(logged, signal);
}

double SessionData::parameter(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found =
        std::ranges::lower_bound(report.parameters, name, std::less<>(), &SessionParameter::name);
    if (found != report.parameters.end() && found->name == name) return found->value;
  }
  return unknown_value;
}

}  // namespace mavloom::analysis
