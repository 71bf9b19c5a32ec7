#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "mavloom/service/service.hpp"

namespace mavloom::service {
namespace detail {
class RtcmJoiner;
}

/// Sends corrections as GPS_RTCM_DATA. Nothing acknowledges them, and none is sent twice.
class RtcmSender {
 public:
  explicit RtcmSender(Host& host, Channel channel = Channel::any)
      : host_(&host), channel_(channel) {}

  /// Sends `bytes`, which are best one RTCM message. A set of fragments holds 720 bytes; more go as
  /// several sets, which a GPS receiver takes as one stream.
  void send(wire::Bytes bytes);

 private:
  void send_set(wire::Bytes bytes);

  Host* host_;
  Channel channel_;
  std::uint8_t sequence_ = 0;
};

/// Joins each sender's fragments, in whatever order they come. A set with a gap is dropped.
class RtcmReceiver {
 public:
  static constexpr std::size_t max_senders = 64;

  RtcmReceiver(Host& host, std::function<void(wire::Bytes, wire::Address from)> on_data);
  RtcmReceiver(RtcmReceiver&&) noexcept;
  RtcmReceiver& operator=(RtcmReceiver&&) noexcept;
  ~RtcmReceiver();

  /// How many fragments were ignored because `max_senders` others had been heard in the last 10 s.
  std::uint64_t ignored() const;

 private:
  std::unique_ptr<detail::RtcmJoiner> joiner_;
};

}  // namespace mavloom::service
