#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::route {

/// Why a frame did not go on. Later releases add reasons.
enum class DropReason : std::uint8_t {
  no_route,           ///< Its target was never heard, or there is no other peer.
  routed_elsewhere,   ///< It was addressed to a system on another link.
  source_is_there,    ///< Its sender is itself heard on that link.
  radio_status,       ///< A radio's report must not reach an autopilot on another link.
  not_forwarded,      ///< Forwarding, of everything or of heartbeats, is off.
  waiting_for_peer,   ///< The peer has not spoken yet.
  filtered,           ///< A filter refused it.
  link_down,          ///< The link was down, or was lost with the frame in its queue.
  queue_full,         ///< The link does not keep up.
  needs_mavlink2,     ///< It is a local component's, and does not fit MAVLink 1.
  readonly,           ///< It came from a link that only watches.
  duplicate,          ///< Another copy went on.
  standby,            ///< A group's active link carries the same stream.
  stale,              ///< Something newer has already gone on.
  setup_signing,      ///< It holds a secret key.
  missing_signature,  ///< The link requires a signature.
  bad_signature,      ///< It was signed with another key, or altered.
  replayed,           ///< Its signature is good, but its timestamp is not new.
  replaced,           ///< On a shaped link, newer state took its place.
  overtaken,          ///< On a shaped link, a later signed frame of its sender went first.
  rate_capped,        ///< It came faster than a cap, or than the client asked for.
  other_uplink,       ///< It went up another link of its group.
  in_doubt,           ///< An earlier write, which may still be under way in a group, could undo it.
  replay,             ///< It is from a replay, and an autopilot may be on that link.
};

/// The name in JSON and metrics, which is the enumerator's.
std::string_view to_string(DropReason reason);

/// Enough of a frame to recognise it. The payload is left out, as it may be secret.
struct FrameSummary {
  wire::MessageId id = 0;
  wire::Address source;
  wire::Address target;
  std::uint8_t sequence = 0;
  Instant time;
};

/// The frames that were dropped for one reason.
struct Drops {
  DropReason reason = DropReason::no_route;
  std::uint64_t count = 0;
  FrameSummary latest;
};

/// Counts the frames in one direction of one link. `frames == delivered + dropped()` always holds.
struct Account {
  std::uint64_t frames = 0;
  /// An incoming frame is delivered if at least one output took it. An outgoing one is if it was
  /// sent, or still waits to be.
  std::uint64_t delivered = 0;
  /// The reasons that have occurred.
  std::vector<Drops> drops;
  /// When the latest frame was counted. It means nothing while `frames` is 0.
  Instant latest;

  std::uint64_t dropped() const;
  std::uint64_t dropped(DropReason reason) const;
};

}  // namespace mavloom::route
