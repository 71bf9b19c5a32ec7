#pragma once

#include <concepts>
#include <cstdint>

namespace mavloom::wire {

using MessageId = std::uint32_t;

/// What it takes to check, route and schedule a message without knowing its fields.
struct MessageSpec {
  /// The offset given for a field that the message does not have. It lies beyond every payload, so
  /// the field reads as 0.
  static constexpr std::uint8_t absent = 255;

  MessageId id = 0;
  std::uint8_t crc_extra = 0;
  std::uint8_t base_length = 0;  ///< The payload without extensions, as MAVLink 1 carries it.
  std::uint8_t full_length = 0;
  std::uint8_t target_system_offset = absent;
  std::uint8_t target_component_offset = absent;
  std::uint8_t instance_offset = absent;  ///< The field that tells battery 0 from battery 1.
  std::uint8_t instance_length = 0;

  friend constexpr bool operator==(const MessageSpec&, const MessageSpec&) = default;
};

/// A typed message. `decode` reads, and `encode` writes, exactly `message_spec.full_length` bytes.
template <class T>
concept TypedMessage = requires(const T message, const std::uint8_t* in, std::uint8_t* out) {
  { T::message_spec } -> std::convertible_to<MessageSpec>;
  { T::decode(in) } -> std::same_as<T>;
  message.encode(out);
};

}  // namespace mavloom::wire
