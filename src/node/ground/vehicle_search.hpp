#pragma once

#include "mavloom/node/ground.hpp"
#include "node/ground/heard_senders.hpp"
#include "node/ground/identity.hpp"

namespace mavloom::node {

/// Waits until `discovery` knows a component that answers `query`, and until our id is claimed
/// with it.
service::Operation search_for_vehicle(Identity& identity, const service::Discovery& discovery,
                                      const HeardSenders& senders, const VehicleQuery& query,
                                      service::Callbacks<service::RemoteComponent> callbacks);

}  // namespace mavloom::node
