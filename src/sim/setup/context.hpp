#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "sim/autopilot/autopilot.hpp"
#include "sim/must.hpp"
#include "sim/world/noise.hpp"

namespace mavloom::sim {

/// What the handlers that prepare the aircraft act on.
struct SetupContext {
  node::Vehicle& vehicle;
  Autopilot& autopilot;
  Events& events;
  service::ParameterServer& parameters;
  /// The world's noise is left alone, so that a calibration does not change a seed's flight.
  Noise noise{1};

  double now_s() const { return autopilot.seconds_since_boot(); }

  /// Stores a measurement near `mean` in each parameter. The simulated sensors do not use these, so
  /// a parameter exists only once it has been measured.
  void store_measured(std::initializer_list<std::string_view> names, double deviation,
                      double mean = 0) {
    for (const std::string_view name : names) {
      const service::ParameterValue value(static_cast<float>(mean + noise.normal(deviation)));
      must(parameters.get(name) ? parameters.set(name, value)
                                : parameters.declare({std::string(name), value}));
    }
  }
};

}  // namespace mavloom::sim
