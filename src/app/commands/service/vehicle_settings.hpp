#pragma once

#include "app/commands/vehicle/vehicle_services.hpp"

namespace mavloom::app {

/// The stream rates, and those of the folder's defaults file. Changes are kept in the folder.
Result<> serve_parameters(VehicleServices& services);

Result<> serve_missions(VehicleServices& services);

}  // namespace mavloom::app
