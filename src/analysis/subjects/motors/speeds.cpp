#include "analysis/subjects/motors/speeds.hpp"

#include <algorithm>

#include "analysis/subjects/motors/motors.hpp"

namespace mavloom::analysis::subjects::motors {
namespace {

struct OddMotor {
  int motor = 0;
  double off_percent = unknown_value;
};

class SpeedComparer {
 public:
  explicit SpeedComparer(const FlightSignals& flight) : outputs_(flight.session.motors) {
    for (std::size_t motor = 0; motor < outputs_.speeds.size(); ++motor) {
      speeds_.emplace_back(within(outputs_.speeds[motor].points, flight.window));
      commands_.emplace_back(within(outputs_.commands[motor].points, flight.window));
    }
  }

  // The times must not go back.
  OddMotor at(double time) {
    constexpr double half_window_s = 0.3;
    constexpr double stopped_us = 1000;
    constexpr double min_command_share = 0.2;
    const Span around{time - half_window_s, time + half_window_s};
    const double least_command =
        outputs_.floor_us + min_command_share * (outputs_.ceiling_us - outputs_.floor_us);
    ratios_.clear();
    for (std::size_t motor = 0; motor < speeds_.size(); ++motor) {
      const double command = commands_[motor].over(around);
      const double ratio = speeds_[motor].over(around) / (command - stopped_us);
      if (command > least_command && !is_known(ratio)) return {};
      if (command > least_command) ratios_.emplace_back(ratio, static_cast<int>(motor));
    }
    // Of fewer than three, none can be told to be the odd one.
    if (ratios_.size() < 3) return {0, 0};
    std::ranges::sort(ratios_);
    const double usual = ratios_[ratios_.size() / 2].first;
    const auto& [ratio, motor] = usual - ratios_.front().first > ratios_.back().first - usual
                                     ? ratios_.front()
                                     : ratios_.back();
    return {motor, usual > 0 ? percent * std::abs(ratio / usual - 1) : unknown_value};
  }

 private:
  const MotorOutputs& outputs_;
  std::vector<MovingMean> speeds_;
  std::vector<MovingMean> commands_;
  std::vector<std::pair<double, int>> ratios_;
};

}  // namespace

void add_speed_signal(FlightSignals& flight) {
  const std::vector<TimeSeries>& speeds = flight.session.motors.speeds;
  if (speeds.empty()) return;
  SpeedComparer comparer(flight);
  FlightSignal* signal =
      flight.derive_slow(signals::motor_speed, &speeds.front(),
                         [&](const Reading& each) { return comparer.at(each.time).off_percent; });
  for (const TimeSeries& other : std::span(speeds).subspan(1)) signal->inputs.push_back(&other);
}

int odd_motor_at(const FlightSignals& flight, double time) {
  return SpeedComparer(flight).at(time).motor;
}

}  // namespace mavloom::analysis::subjects::motors
