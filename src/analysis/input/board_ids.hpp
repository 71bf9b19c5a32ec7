#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/log/gatherers.hpp"

// Each autopilot and format spells the unique id of a board's processor in its own way. Here they
// all become what ArduPilot prints at boot: for an STM32, its three words in the order of their
// addresses. An id that identifies nothing becomes an empty text.

namespace mavloom::analysis {

struct LoggedBoardId {
  log::ByteRange range;
  std::optional<wire::Address> source;
  std::string id;           ///< Not empty.
  bool is_partial = false;  ///< MAVLink 1 has room for only 64 bits of it.
};

/// Gathers those of AUTOPILOT_VERSION and of a ULog's `sys_uuid`, in file order.
std::unique_ptr<log::Gatherer<std::vector<LoggedBoardId>>> board_id_gatherer();

/// The id in a text such as "Pixhawk6X 003E0026 3033510B 35303731".
std::string board_id_in_banner(std::string_view text);

}  // namespace mavloom::analysis
