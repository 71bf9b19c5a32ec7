#pragma once

#include <string>

#include "mavloom/service/drone_id/exchange.hpp"

namespace mavloom::app {

/// One line with what is known of an aircraft, without its end.
std::string drone_id_line(const service::drone_id::Report& report);

}  // namespace mavloom::app
