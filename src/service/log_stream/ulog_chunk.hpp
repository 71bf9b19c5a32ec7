#pragma once

#include <cstdint>

namespace mavloom::service {

/// As `first_message_offset`, this says that no record begins in the message.
inline constexpr std::uint8_t no_ulog_record = 255;

}  // namespace mavloom::service
