#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::link {

enum class Scheme { udp_in, udp_out, udp_broadcast, multicast, tcp_in, tcp_out, serial, file };

/// How a link's bytes travel.
struct TransportConfig {
  Scheme scheme = Scheme::udp_in;
  /// A host name or address (IPv6 without brackets), a device, or a log's path.
  std::string address;
  /// A listener given 0 gets a free port.
  std::uint16_t port = 0;

  /// Serial: tried in turn until a valid frame arrives, and again after each reopening.
  std::vector<std::uint32_t> bauds = {57600};
  /// Serial: RTS/CTS.
  bool flow_control = false;

  /// UDP: frames that are already waiting share a datagram of at most 1,000 bytes.
  bool coalesce = true;
  /// `udp_out`: send to whoever was last heard, and to `address` again after 5 s of silence.
  bool follow_sender = false;

  /// `tcp_out`: the longest wait between attempts to connect. Zero means only one attempt.
  Duration max_retry_interval = std::chrono::seconds(5);

  /// Replay: how many times faster than recorded. Empty means as fast as the outputs take it.
  std::optional<double> speed = 1.0;
  /// Replay: also send what ground stations sent, their commands included.
  bool replay_ground = false;

  /// `udp_out`: hear every host, and not only that of `address`.
  bool any_sender = false;

  friend bool operator==(const TransportConfig&, const TransportConfig&) = default;
};

/// Reads the part of a link's spelling before any `?`, such as `udpin:0.0.0.0:14550`.
Result<TransportConfig> parse_transport(std::string_view spelling);

/// The spelling that `parse_transport` reads back.
std::string to_string(const TransportConfig& config);

enum class State { connecting, up, down, finished };

std::string_view to_string(State state);

}  // namespace mavloom::link
