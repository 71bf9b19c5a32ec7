#pragma once

#include "mavloom/service/files/storage.hpp"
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

  /// The JSON in which PX4 describes its parameters.
  std::string metadata() const;

  /// `files`, with ArduPilot's @PARAM/param.pck if that is the flight stack. The result must not be
  /// used after this object has gone.
  std::shared_ptr<service::Storage> with_packed_list(std::shared_ptr<service::Storage> files) const;

 private:
  void declare(std::string_view name, double value, bool is_integer,
               const service::ParameterRules& rules);
  void use(const service::Parameter& changed);

  Autopilot& autopilot_;
  World& world_;
  service::MissionServer& missions_;
  service::ParameterServer server_;
  std::vector<service::Parameter> defaults_;  // In the order of the server's list.
};

}  // namespace mavloom::sim
