#pragma once

#include "mavloom/node/ground.hpp"

namespace mavloom::node {

/// Waits until `discovery` knows a component that answers `query`.
service::Operation search_for_vehicle(service::Host& host, const service::Discovery& discovery,
                                      const VehicleQuery& query,
                                      service::Callbacks<service::Component> callbacks);

}  // namespace mavloom::node
