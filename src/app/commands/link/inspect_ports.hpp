#pragma once

#include "mavloom/base/result.hpp"

namespace mavloom::app {

/// Lists this machine's serial ports. It opens none, as that can reset a board.
Result<> print_serial_ports(bool as_json);

}  // namespace mavloom::app
