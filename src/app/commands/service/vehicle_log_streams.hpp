#pragma once

#include "app/commands/vehicle/vehicle_services.hpp"

namespace mavloom::app {

/// Streams the folder's `stream.ulg` and `stream.bin`, if it has them, to a station that asks for
/// a log, and follows them as they grow.
Result<> serve_log_streams(VehicleServices& services);

}  // namespace mavloom::app
