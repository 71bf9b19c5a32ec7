#include "mavloom/log/damage.hpp"

#include <fmt/core.h>

namespace mavloom::log {

std::string reason(const Damage& damage) {
  const wire::MessageId id = damage.message_id.value_or(0);
  switch (damage.cause) {
    case Damage::Kind::cut_record:
      return "cut record";
    case Damage::Kind::bad_checksum:
      return "bad checksum";
    case Damage::Kind::dialect_difference:
      return fmt::format("probable dialect difference in message id {}", id);
    case Damage::Kind::unknown_message:
      return fmt::format("unknown message id {}", id);
    case Damage::Kind::bad_time:
      return "bad time stamp";
    case Damage::Kind::zeros:
      return "zeros";
    case Damage::Kind::text:
      return "console text";
    case Damage::Kind::unread:
      return "not read, as the log changed or failed";
    case Damage::Kind::noise:
      break;
  }
  return "unreadable bytes";
}

}  // namespace mavloom::log
