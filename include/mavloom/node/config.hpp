#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/link/transport_config.hpp"
#include "mavloom/log/recorder.hpp"
#include "mavloom/node/shaping.hpp"
#include "mavloom/route/policy.hpp"

namespace mavloom::dialect {
class Dialect;
}

namespace mavloom::node {

struct SigningConfig {
  /// The key's file. It is empty for a link that neither checks nor makes signatures.
  std::string key_file;
  /// Where the timestamp is kept. If empty, beside the key.
  std::string state_file;
  /// Unsigned frames are dropped, except a radio's reports. Bad signatures always are.
  bool require = true;
  /// Our own frames, and unsigned ones from trusted links, leave signed.
  bool sign = true;

  friend bool operator==(const SigningConfig&, const SigningConfig&) = default;
};

struct LinkConfig {
  /// If empty, the link is called by its spelling.
  std::string name;
  link::TransportConfig transport;
  route::LinkPolicy policy;
  SigningConfig signing;
  ShapingConfig shaping;
  /// What arrives here may be signed on its way out of another link.
  bool trusted = false;
  /// The version of our own frames. If it is empty they are MAVLink 2, unless the peer is an
  /// autopilot that speaks only 1.
  std::optional<wire::Version> version;
  /// A UDP sender that has been silent this long gets no more broadcasts.
  Duration peer_timeout = std::chrono::seconds(10);
  std::size_t max_peers = 4096;
  /// If it cannot be opened, `Hub::configure` warns and goes on.
  bool optional = false;

  friend bool operator==(const LinkConfig&, const LinkConfig&) = default;
};

/// Reads a link's spelling with its options, such as `serial:/dev/ttyUSB0:57600?name=radio`.
/// Filters take the message names of `dialect`, or the built-in ones.
Result<LinkConfig> parse_link(std::string_view spelling, const dialect::Dialect* dialect = nullptr);

struct HubConfig {
  std::vector<LinkConfig> links;
  route::RoutingPolicy routing;
  std::optional<log::RecordingConfig> recording;
  /// The system whose arming a recording follows, or 0 for any.
  std::uint32_t recorded_system = 0;

  friend bool operator==(const HubConfig&, const HubConfig&) = default;
};

}  // namespace mavloom::node
