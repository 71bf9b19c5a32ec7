#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/route/policy.hpp"
#include "route/accounting.hpp"

namespace mavloom::route {

class Group;
struct Link;

/// Identifies a link in its group. Each link that joins gets a higher id, and none is used again.
using MemberId = std::uint32_t;

/// Takes the frames that are routed to one port. It must not call the router.
class Output {
 public:
  virtual ~Output() = default;
  virtual OptionalDrop deliver(wire::Frame frame, const Link& origin, Instant now) = 0;
};

/// One peer of a link: the unit that routes lead to.
struct Port {
  Link* link = nullptr;
  Output* output = nullptr;
  std::string label;
  std::uint32_t serial = 0;  ///< Unique among all ports and groups, and never used again.
  Instant opened;
  Instant connected;  ///< Later than `opened` if it has been lost and has come back.

  /// The peer is presumed gone. It gets only frames addressed to a system whose last known route
  /// leads here.
  bool dormant = false;
  bool has_spoken = false;
  bool leads_to_autopilot = false;
  bool leads_to_ground = false;      ///< To a station, or to another program on the ground.
  std::vector<wire::Address> heard;  ///< The components that have a route through this port.
  /// The number of the frame last offered, so that none is offered twice.
  std::uint64_t last_offer = 0;
};

/// What kind of thing is behind a link.
enum class LinkKind {
  network,
  serial,  ///< Taken for an autopilot until a program on the ground is heard on it.
  replay,  ///< A recording, which autopilots must not hear.
  local,   ///< A component of this program.
};

struct Link {
  std::string name;
  LinkKind kind = LinkKind::network;
  LinkPolicy policy;
  /// Frames that arrive here may be signed on their way out.
  bool trusted = false;
  /// ONBOARD_COMPUTER_STATUS that arrives here is not forwarded.
  bool is_low_bandwidth = false;
  Group* group = nullptr;
  MemberId member = 0;  ///< In its group.
  std::vector<std::unique_ptr<Port>> ports;
  Account in;
  Account out;
  std::uint64_t last_offer = 0;
};

/// Something that an operator should know.
struct Notice {
  enum class Kind { loop, id_clash, failover, failback, reboot, limit, lost_write };

  Kind kind;
  std::string text;
};

}  // namespace mavloom::route
