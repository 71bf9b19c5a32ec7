#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "route/groups/source_paths.hpp"
#include "route/recent_frames.hpp"
#include "route/requests/dispatcher.hpp"
#include "route/topology.hpp"

namespace mavloom::route {

/// A set of redundant links, its "members". It lets each frame through once, and never one that is
/// older than what has already passed. The links may carry identical copies, or come from separate
/// ports of an autopilot, which number their frames independently.
///
/// It also picks the link for each request to a vehicle. "Up" is towards the vehicle, and "down" is
/// from it.
class Group {
 public:
  static constexpr std::size_t max_members = 32;
  static constexpr std::size_t max_sources = 4096;

  Group(std::string name, std::uint32_t serial, std::function<void(const Notice&)> on_notice);

  /// The earlier a link is added, the more it is preferred.
  void add(Link& link);
  void remove(const Link& link);

  std::uint32_t serial() const { return serial_; }
  const std::vector<const Link*>& members() const { return members_; }

  /// Decides whether a frame that arrived on `link` passes. `key` is the fingerprint of its bytes.
  OptionalDrop admit(const Link& link, wire::Frame frame, std::uint64_t key, Instant now);

  /// Whether this very frame came through another member, and not yet through `link`.
  bool awaits_copy(const Link& link, std::uint64_t key, Instant now);

  /// Must be called for each frame that goes out on a member.
  void note_sent(wire::Frame frame, Instant now);
  /// Whether a station's frame that the group sent has come back. PX4 forwards between its ports,
  /// so a frame sent up a slow link comes down the others after the router's loop memory has
  /// expired.
  bool is_echo(std::uint64_t key, Instant now);

  /// Offers a frame to one link, and returns whether that took it.
  using Send = std::function<bool(const Link&)>;
  /// Offers a stored frame, which came from the port with the serial `sender`, to one link.
  using SendAgain = std::function<bool(const Link&, wire::Frame, std::uint32_t sender)>;

  /// Whether the frame asks something of a vehicle, and so must not go up every link.
  bool steers(wire::Frame frame) const;
  /// Sends a frame that the group `steers`. Returns the drop reason to count for the links that
  /// were not offered it.
  DropReason steer(wire::Frame frame, std::uint32_t sender, const Send& send, Instant now);

  /// When `try_again` is next due.
  Instant deadline() const { return deadline_; }
  void try_again(Instant now, const SendAgain& send);

  /// The number of the frame last offered, so that none is offered twice.
  std::uint64_t last_offer = 0;

 private:
  struct System {
    Dispatcher dispatcher;
    std::optional<msg::Heartbeat> autopilot;
    bool has_station = false;
  };

  struct SecondTry {
    wire::FrameBuffer frame;
    std::uint32_t sender = 0;
    Instant first_sent;
    Instant due = never;
    bool is_recovery = false;
  };

  struct ArrivedWrite {
    Instant arrived_at;
    MemberId member = 0;
  };

  using SubjectOfSystem = std::pair<std::uint32_t, Subject>;

  bool is_on_ground(std::uint32_t system) const;
  static void note_role(System& system, wire::Frame frame);
  Dispatcher::Members member_ids() const;
  const Link& link_of(MemberId member) const;
  OptionalDrop judge_exchange(System& system, const Link& link, wire::Frame frame, Instant now);
  OptionalDrop judge_arriving_write(System& system, const Link& link, wire::Frame frame,
                                    Instant now);

  System* hear(const Link& link, wire::Frame frame, Instant now);
  bool match_copy(System* system, std::size_t member, wire::Frame frame, RecentFrames::Entry* entry,
                  Instant now);
  OptionalDrop judge_event(System& system, SourcePaths& paths, const Link& link, wire::Frame frame,
                           Instant now);
  std::size_t position_of(const Link& link) const;
  SourcePaths* paths_of(wire::Frame frame, Instant now);
  RecentFrames::Entry* unmatched(std::size_t member, std::uint64_t key, Instant since);
  bool match(std::size_t member, std::uint64_t key, Instant since);
  void report(wire::Address source, const SourcePaths::Change& change, Instant now);

  std::string name_;
  std::uint32_t serial_;
  std::function<void(const Notice&)> on_notice_;
  std::vector<const Link*> members_;
  /// Frames let through, each marked with a bit for every member that has carried it.
  RecentFrames passed_;
  RecentFrames sent_;  ///< The stations' frames that went out, for `is_echo`.
  std::map<wire::Address, SourcePaths> sources_;
  std::map<std::uint32_t, System> systems_;
  System unheard_;  ///< Stands for the vehicles until one has been heard.
  std::map<SubjectOfSystem, SecondTry> second_tries_;
  std::map<SubjectOfSystem, ArrivedWrite> arrived_writes_;
  Instant deadline_ = never;
  MemberId last_member_ = 0;
  Instant next_purge_;
  SourcePaths::Change last_reported_;
  Instant last_report_;
};

}  // namespace mavloom::route
