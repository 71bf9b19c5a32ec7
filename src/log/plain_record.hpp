#pragma once

#include <cstdint>
#include <optional>

#include "log/type_store.hpp"

namespace mavloom::log {

/// What all of one sender's records in a batch have in common.
struct PlainClock {
  std::uint16_t sender = 0;  ///< In a tlog it is a `sender_key`.
  EpochCause epoch_cause = EpochCause::start;
  std::uint32_t epoch = 0;
  std::optional<std::int64_t> utc_minus_boot_us;
};

/// Nearly every record of a binary log is plain: it is sound, has a time of its own that is near
/// the one before, and neither defines a type nor tells the date. This small form of it owns
/// nothing, so that short loops can make and use many in a row.
struct PlainRecord {
  const Layout* type;
  const PlainClock* clock;
  const std::uint8_t* payload_data;
  std::int64_t time_us;
  std::int64_t boot_us;  ///< It is `untimed` if the record has none.
  std::uint32_t length;
  std::uint16_t payload_size;
  std::uint8_t payload_start;
  std::uint8_t instance;  ///< A type with a wider instance field has no plain records.

  void set_content(const Layout& layout, wire::Bytes all, wire::Bytes fields) {
    instance = layout.byte_instance(fields);
    type = &layout;
    payload_data = fields.data();
    length = static_cast<std::uint32_t>(all.size());
    payload_size = static_cast<std::uint16_t>(fields.size());
    payload_start = static_cast<std::uint8_t>(fields.data() - all.data());
  }

  wire::Bytes bytes() const { return {payload_data - payload_start, length}; }
  wire::Bytes payload() const { return {payload_data, payload_size}; }
};

/// A frame's system and component are a byte each.
inline std::uint16_t sender_key(wire::Address source) {
  return static_cast<std::uint16_t>(source.system << 8U | source.component);
}

inline wire::Address address_of(std::uint16_t sender) {
  return {static_cast<std::uint8_t>(sender >> 8U), static_cast<std::uint8_t>(sender)};
}

}  // namespace mavloom::log
