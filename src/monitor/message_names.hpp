#pragma once

#include <string>

#include "mavloom/dialect/dialect.hpp"

namespace mavloom::monitor {

/// "ATTITUDE", or "UNKNOWN_42000" if there is no `message`.
inline std::string message_name(const dialect::Message* message, wire::MessageId id) {
  return message != nullptr ? std::string(message->name) : "UNKNOWN_" + std::to_string(id);
}

}  // namespace mavloom::monitor
