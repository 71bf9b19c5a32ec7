#include "mavloom/log/damage.hpp"

#include <fmt/core.h>

namespace mavloom::log {

std::string reason(const Damage& damage) {
  const wire::MessageId id = damage.message_id.value_or(0);
  switch (damage.cause) {
    case Damage::Cause::cut_record:
      return "cut record";
    case Damage::Cause::bad_checksum:
      return "bad checksum";
    case Damage::Cause::dialect_difference:
      return fmt::format("probable dialect difference in message id {}", id);
    case Damage::Cause::unknown_message:
      return fmt::format("unknown message id {}", id);
    case Damage::Cause::bad_time:
      return "bad time stamp";
    case Damage::Cause::zeros:
      return "zeros";
    case Damage::Cause::text:
      return "console text";
    case Damage::Cause::unread:
      return "not read, as the log changed or failed";
    case Damage::Cause::noise:
      break;
  }
  return "unreadable bytes";
}

}  // namespace mavloom::log
