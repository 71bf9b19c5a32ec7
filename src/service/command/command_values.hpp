#pragma once

#include <string>
#include <vector>

#include "mavloom/service/command/command.hpp"

namespace mavloom::service {

/// The command with these words for its values, as `parse_command` describes them.
Result<Command> read_command_values(msg::MavCmd id, const std::vector<std::string>& words);

}  // namespace mavloom::service
