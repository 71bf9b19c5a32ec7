#include "monitor/fitting.hpp"

#include <cmath>

#include "mavloom/schedule/scheduler.hpp"

namespace mavloom::monitor {

std::vector<double> fitting_rates(const std::vector<Demand>& demands, double capacity) {
  using enum schedule::StreamKind;
  std::vector<schedule::Stream> streams(demands.size());
  schedule::Scheduler scheduler({.budget = static_cast<float>(capacity)});
  for (std::size_t i = 0; i < demands.size(); ++i) {
    const Demand& demand = demands[i];
    if (demand.hz <= 0) continue;
    scheduler.set(streams[i],
                  {.interval = from_seconds(1 / demand.hz),
                   .kind = demand.is_constant ? constant : adjustable,
                   .priority = static_cast<float>(demand.priority),
                   .min_hz = static_cast<float>(demand.min_hz),
                   .frame_size = static_cast<std::uint16_t>(std::lround(demand.frame_bytes))},
                  {});
  }
  scheduler.begin_pass({});

  std::vector<double> rates;
  rates.reserve(demands.size());
  for (std::size_t i = 0; i < demands.size(); ++i) {
    rates.push_back(demands[i].hz * streams[i].statistics({}).multiplier);
  }
  return rates;
}

}  // namespace mavloom::monitor
