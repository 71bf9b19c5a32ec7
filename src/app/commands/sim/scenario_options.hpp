#pragma once

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "mavloom/sim/aircraft.hpp"

namespace mavloom::app {

/// The flags by which `sim` and `demo` choose an aircraft and its fault.
inline void declare_scenario(Arguments& arguments, sim::AircraftOptions& aircraft) {
  sim::Scenario& scenario = aircraft.scenario;
  const auto choose = [](const auto& names, auto& target) {
    return [names, &target](const std::string& text) -> Result<> {
      std::string all;
      for (std::size_t i = 0; i < names.size(); ++i) {
        all += (i == 0 ? "" : ", ") + std::string(names[i]);
        if (!base::equal_ignoring_case(names[i], text)) continue;
        target = static_cast<std::remove_reference_t<decltype(target)>>(i);
        return {};
      }
      return fail(ErrorCode::invalid_argument, "'" + text + "' is not one of " + all);
    };
  };
  arguments.custom(
      "--scenario", "NAME",
      "nominal, motor-failure, vibration, compass, gps-loss, battery, rc-loss or weak-radio",
      choose(sim::scenario_names, scenario.fault));
  arguments.number("--at", "S", scenario.seconds_after_arming, 0, 86400,
                   "When the fault begins, in seconds after arming");
  arguments.number("--severity", "X", scenario.severity, 0, 1, "From 0, harmless, to 1 (1)");
  arguments.custom("--motor", "N", "The one that fails, 1 to 4; otherwise the seed chooses",
                   [&scenario](const std::string& text) {
                     return base::integer_between(text, 1, 4).map([&](std::int64_t n) {
                       scenario.motor = static_cast<int>(n);
                     });
                   });
  arguments.integer("--seed", "N", scenario.seed, 0, INT64_MAX, "For wind, noise and loss (1)");
  arguments.custom(
      "--autopilot", "NAME", "Whose modes and conventions it has: ardupilot (default) or px4",
      choose(std::array<std::string_view, 2>{"ardupilot", "px4"}, aircraft.flight_stack));
  arguments.number("--speed", "X", aircraft.rates.speed, 0.1, 100,
                   "Live this much faster than the clock (1)");
}

inline Result<> check_scenario(const sim::Scenario& scenario) {
  if (scenario.motor && scenario.fault != sim::Fault::motor)
    return fail(ErrorCode::invalid_argument, "--motor needs --scenario motor-failure");
  return {};
}

inline void warn_if_fault_was_missed(const sim::Scenario& scenario, std::optional<double> onset) {
  if (scenario.fault != sim::Fault::none && !onset)
    warn("the flight ended before the fault: lower --at");
}

}  // namespace mavloom::app
