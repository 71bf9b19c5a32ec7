#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/wire/message_spec.hpp"

namespace mavloom::log {

/// Damage is a range of a log that gave no record.
struct Damage {
  /// More may be added, as formats are.
  enum class Kind : std::uint8_t {
    cut_record,          ///< It begins as a record, and ends too soon.
    bad_checksum,        ///< A record in its place, whose frame was corrupted.
    dialect_difference,  ///< It seems intact under another definition of its message.
    unknown_message,     ///< Neither the dialect nor the log defines its type.
    bad_time,            ///< An intact frame, behind bytes that are no time.
    zeros,               ///< A power cut leaves these.
    text,                ///< Such as an autopilot's console, sharing the link.
    noise,
    unread,  ///< The rest of a log that changed, or could not be read. `Reader::check` says why.
  };

  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  Kind cause = Kind::noise;
  /// The id or type number that it claims, where its header seems sound.
  std::optional<wire::MessageId> message_id;

  friend bool operator==(const Damage&, const Damage&) = default;
};

/// The cause in words, such as "cut record" or "unknown message id 60123".
std::string reason(const Damage& damage);

}  // namespace mavloom::log
