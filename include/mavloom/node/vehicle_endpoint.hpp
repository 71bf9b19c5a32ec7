#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/node/vehicle.hpp"

namespace mavloom::node {

/// A vehicle's links, described as for PX4's `mavlink start`. Errors name that command's flags.
struct Px4LinkOptions {
  /// Further links, as for `parse_link`. Their own options take precedence over those below.
  std::vector<std::string> spellings;

  std::string device;         ///< -d: a serial port.
  std::uint32_t baud = 0;     ///< -b. 0 is 57600.
  bool flow_control = false;  ///< -z.

  // The UDP link is made if any of these is given, or if there is no other link. It listens only
  // on loopback, unless they lead elsewhere.

  std::optional<std::uint16_t> local_port;   ///< -u. If empty, 14556.
  std::optional<std::uint16_t> remote_port;  ///< -o. If empty, 14550.
  std::string partner;                       ///< -t: the host to send to. If empty, 127.0.0.1.
  bool broadcasts = false;                   ///< -p: broadcast until somebody answers.
  std::string multicast_group;               ///< -c: send there until somebody answers.
  std::string interface_name;                ///< -n: where to listen and broadcast.

  /// -r: each link's budget. With 0, a serial line has a tenth of its baud rate, and others none.
  double bytes_per_s = 0;
  std::string mode = "normal";       ///< -m: as for `find_mode`.
  std::optional<double> iridium_hz;  ///< -F: the rate of reports in a mode of high latency.
  bool forwards = false;             ///< -f: forward between links.
  bool waits_for_peer = false;       ///< -w: send nothing to a peer before it has spoken.
  bool steers = false;               ///< -s: see `ShapingConfig::steer`.
};

struct EndpointLinks {
  std::vector<LinkConfig> links;
  /// Whether the last two are PX4's UDP link: a listener, and a link that calls out. The second is
  /// closed if the first peer turns up on the listener.
  bool has_caller = false;
};

Result<EndpointLinks> plan_endpoint_links(
    const Px4LinkOptions& options, const dialect::Dialect& dialect = dialect::Dialect::builtin());

struct VehicleEndpointOptions {
  wire::Address address{1, 1};
  EndpointLinks links;
  /// Whoever reaches a link can read and change this folder by FTP. It also holds the stored
  /// parameters and missions, `defaults.params`, the folder `logs`, and a `stream.ulg` or
  /// `stream.bin` to be streamed as it grows. If empty, nothing outlasts the endpoint.
  std::string folder;
  /// Serves FTP even without a folder, from memory.
  bool serves_files = false;
  /// Streams the usual state messages with true timestamps, so that a link can be tried. Their
  /// readings are "invalid" where the message can say so, and otherwise zero. Each ends for good
  /// when the program publishes or provides that message.
  bool has_placeholders = false;
  /// May be empty. It tells what stations sent, and what could not be read or stored.
  std::function<void(const Notice&)> on_notice;
};

/// A `Vehicle` with its links and every server that needs no aircraft: files, logs, log streams,
/// time, events, tunes, corrections, Open Drone ID, parameters and missions. Its hub must outlive
/// it, and keeps the links that it opened.
class VehicleEndpoint {
 public:
  /// If it fails, the hub has none of its links.
  static Result<std::unique_ptr<VehicleEndpoint>> open(Hub& hub,
                                                       const VehicleEndpointOptions& options);
  VehicleEndpoint(const VehicleEndpoint&) = delete;
  VehicleEndpoint& operator=(const VehicleEndpoint&) = delete;
  ~VehicleEndpoint();

  /// For publishing the program's own state, and handling its own commands.
  Vehicle& vehicle();

 private:
  struct Parts;

  VehicleEndpoint(Hub& hub, wire::Address address);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
