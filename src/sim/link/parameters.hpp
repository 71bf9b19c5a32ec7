#pragma once

#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "sim/autopilot/autopilot.hpp"
#include "sim/world/world.hpp"

namespace mavloom::sim {

/// Serves the autopilot's settings under its flight stack's names, and the wind.
class Parameters {
 public:
  Parameters(service::Host& host, Autopilot& autopilot, World& world,
             service::MissionServer& missions);

  /// Updates the parameter in which ArduPilot keeps the length of a list.
  void count_list(service::MissionType type);
  service::ParameterServer& server() { return server_; }

 private:
  void declare(std::string_view name, double value, bool is_integer,
               const service::ParameterRules& rules);
  void use(const service::Parameter& changed);

  Autopilot& autopilot_;
  World& world_;
  service::MissionServer& missions_;
  service::ParameterServer server_;
};

}  // namespace mavloom::sim
