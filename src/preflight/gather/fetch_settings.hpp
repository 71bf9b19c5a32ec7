#pragma once

#include "mavloom/autopilot/flight_settings.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::preflight {

/// Reads the parameters that `autopilot::read_flight_settings` asks for, and no others.
service::Operation fetch_flight_settings(service::Host& host,
                                         const service::RemoteComponent& vehicle,
                                         service::Callbacks<autopilot::FlightSettings> callbacks);

}  // namespace mavloom::preflight
