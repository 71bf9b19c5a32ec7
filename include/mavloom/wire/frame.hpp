#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "mavloom/wire/address.hpp"
#include "mavloom/wire/message_spec.hpp"

namespace mavloom::wire {

using Bytes = std::span<const std::uint8_t>;

enum class Version : std::uint8_t { v1 = 1, v2 = 2 };

inline constexpr std::uint8_t v1_marker = 0xFE;
inline constexpr std::uint8_t v2_marker = 0xFD;
inline constexpr std::uint8_t signed_flag = 0x01;
inline constexpr std::size_t v1_header_size = 6;
inline constexpr std::size_t v2_header_size = 10;
inline constexpr std::size_t checksum_size = 2;
inline constexpr std::size_t signature_size = 13;
inline constexpr std::size_t max_payload_size = 255;
inline constexpr std::size_t max_frame_size =
    v2_header_size + max_payload_size + checksum_size + signature_size;

/// A view of one whole frame, as the bytes that arrived. It is valid as long as they are: inside a
/// callback, until that returns. Copy it into a `FrameBuffer` to keep it.
class Frame {
 public:
  /// A default frame views nothing. It may be assigned to, but not read.
  Frame() = default;

  /// `data` points at a whole frame. `spec` is null if its id is unknown.
  constexpr Frame(const std::uint8_t* data, const MessageSpec* spec) : data_(data), spec_(spec) {}

  constexpr Bytes bytes() const { return {data_, size()}; }
  constexpr std::size_t size() const {
    return header_size() + data_[1] + checksum_size + (is_signed() ? signature_size : 0);
  }

  constexpr Version version() const { return is_v2() ? Version::v2 : Version::v1; }
  constexpr bool is_signed() const { return is_v2() && (data_[2] & signed_flag) != 0; }
  constexpr std::uint8_t compat_flags() const { return is_v2() ? data_[3] : 0; }
  constexpr std::uint8_t sequence() const { return data_[is_v2() ? 4 : 2]; }
  constexpr Address source() const {
    return is_v2() ? Address{data_[5], data_[6]} : Address{data_[3], data_[4]};
  }
  constexpr MessageId id() const {
    if (!is_v2()) return data_[5];
    return MessageId{data_[7]} | MessageId{data_[8]} << 8U | MessageId{data_[9]} << 16U;
  }

  /// The message's spec, or null for an unknown id. The checksum of such a frame could not be
  /// checked, so nothing in it is certain.
  constexpr const MessageSpec* spec() const { return spec_; }

  /// The payload as it was sent. It may lack its trailing zeros, or have extensions that the spec
  /// does not know.
  constexpr Bytes payload() const { return {data_ + header_size(), data_[1]}; }

  /// A byte of the payload, or the zero that a sender trimmed.
  constexpr std::uint8_t payload_byte(std::size_t offset) const {
    return offset < data_[1] ? data_[header_size() + offset] : 0;
  }

  /// The address that the frame is for. It is 0/0 for a broadcast, and for an unknown id.
  constexpr Address target() const {
    if (spec_ == nullptr) return {};
    return {payload_byte(spec_->target_system_offset),
            payload_byte(spec_->target_component_offset)};
  }

  /// Tells apart the instances of one message: the instance field's bytes as a little-endian
  /// number, or a hash of them if they are more than 8. 0 for a message without such a field.
  constexpr std::uint64_t instance() const {
    std::uint64_t value = 0;
    if (spec_ == nullptr) return value;
    const std::uint64_t base = spec_->instance_length <= sizeof value ? 0x100 : 0x100000001B3;
    for (std::size_t i = spec_->instance_length; i-- > 0;) {
      value = value * base + payload_byte(spec_->instance_offset + i);
    }
    return value;
  }

  /// Whether this is a `T`, checked under the definition that `T` was generated from.
  template <TypedMessage T>
  constexpr bool is() const {
    return spec_ != nullptr && spec_->id == T::message_spec.id &&
           spec_->crc_extra == T::message_spec.crc_extra;
  }

  /// The decoded message, if this is a `T`. Fields that were not sent are zero.
  template <TypedMessage T>
  std::optional<T> as() const {
    if (!is<T>()) return std::nullopt;
    const Bytes sent = payload();
    if (sent.size() >= T::message_spec.full_length) return T::decode(sent.data());
    std::array<std::uint8_t, max_payload_size> filled;
    std::memset(filled.data(), 0, T::message_spec.full_length);
    std::memcpy(filled.data(), sent.data(), sent.size());
    return T::decode(filled.data());
  }

 private:
  constexpr bool is_v2() const { return data_[0] == v2_marker; }
  constexpr std::size_t header_size() const { return is_v2() ? v2_header_size : v1_header_size; }

  const std::uint8_t* data_;
  const MessageSpec* spec_;
};

/// A frame that owns its bytes. It needs no heap.
class FrameBuffer {
 public:
  /// Holds no frame.
  FrameBuffer() { storage_[0] = 0; }
  explicit FrameBuffer(Frame frame) : spec_(frame.spec()) {
    std::memcpy(storage_.data(), frame.bytes().data(), frame.size());
  }

  bool empty() const { return storage_[0] == 0; }
  /// A view of the frame, valid as long as the buffer is unchanged. The buffer must not be empty.
  Frame frame() const { return {storage_.data(), spec_}; }
  Bytes bytes() const { return empty() ? Bytes{} : frame().bytes(); }

  /// Returns the storage, into which the caller writes a whole frame of the message `spec`.
  std::span<std::uint8_t, max_frame_size> overwrite(const MessageSpec* spec) {
    spec_ = spec;
    return storage_;
  }

 private:
  const MessageSpec* spec_ = nullptr;
  std::array<std::uint8_t, max_frame_size> storage_;
};

}  // namespace mavloom::wire
