#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mavloom::os {

struct SerialPortInfo {
  std::string device;  ///< Such as "/dev/ttyACM0".
  std::optional<std::string>
      stable_name;                     ///< A path that stays the same when it is plugged in again.
  std::optional<std::string> product;  ///< What a USB device calls itself.
};

/// The serial ports of this machine. It opens none, because that can reset a board.
std::vector<SerialPortInfo> find_serial_ports();

}  // namespace mavloom::os
