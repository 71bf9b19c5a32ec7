#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/parameter/server.hpp"

namespace mavloom::node {

/// The rates of ArduPilot's stream groups as parameters, under their old and new names: those of
/// the first link are `SR0_EXTRA1` and `MAV1_EXTRA1`, and so on. They are in hertz; 0 is off, and
/// -1, the default, leaves the group to the link's mode. Vehicle and server must outlive it.
class StreamParameters {
 public:
  StreamParameters(Vehicle& vehicle, service::ParameterServer& server)
      : vehicle_(vehicle), server_(server) {}

  /// Declares the parameters with the next number, for one link or several, and applies what is
  /// stored. Call it after `ParameterServer::use_store`.
  [[nodiscard]] Result<> add(const std::vector<LinkId>& links);

  /// Call it from `ParameterServerOptions::on_changed`. Other parameters are ignored.
  void on_changed(const service::Parameter& parameter);

 private:
  struct Setting {
    std::string name;
    std::string old_name;
    const schedule::StreamGroup* group;
    std::vector<LinkId> links;
  };

  void apply(const Setting& setting, double hz);

  Vehicle& vehicle_;
  service::ParameterServer& server_;
  std::vector<Setting> settings_;
  std::size_t added_ = 0;
};

}  // namespace mavloom::node
