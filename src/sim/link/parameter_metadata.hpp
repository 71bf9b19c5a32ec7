#pragma once

#include <span>
#include <string>

#include "mavloom/service/parameter/value.hpp"

namespace mavloom::sim {

/// The JSON that describes the parameters of the simulated PX4, whose values at boot are
/// `defaults`.
std::string px4_parameter_metadata(std::span<const service::Parameter> defaults);

}  // namespace mavloom::sim
