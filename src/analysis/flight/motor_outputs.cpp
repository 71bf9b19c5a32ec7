#include "analysis/flight/motor_outputs.hpp"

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

}  // namespace mavloom::analysis
