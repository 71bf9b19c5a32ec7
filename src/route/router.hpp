#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "route/groups/group.hpp"
#include "route/recent_frames.hpp"
#include "route/route_table.hpp"
#include "route/topology.hpp"

namespace mavloom::route {

/// Decides who gets each frame, and accounts for those that nobody gets. It does no I/O.
class Router {
 public:
  /// How long a frame is remembered, to be recognised when a loop brings it back.
  static constexpr Duration loop_memory = std::chrono::seconds(2);

  /// How long a replay is withheld from a new peer. An autopilot sends a heartbeat within this
  /// time.
  static constexpr Duration time_to_identify = std::chrono::milliseconds(1250);

  /// What the router needs of its owner. None of these functions may call the router.
  struct Host {
    std::function<void(const Notice&)> on_notice;
    /// Asks for a call of `on_deadline`, in place of any that was asked for before.
    std::function<void(Instant)> wake_at;
    std::function<std::string(wire::MessageId)> name_of;
  };

  explicit Router(Host host);

  void set_policy(const RoutingPolicy& policy);

  /// The link lives until `remove_link`. Its group is joined now and cannot be changed.
  Link& add_link(std::string name, LinkKind kind, LinkPolicy policy);
  void remove_link(Link& link);

  /// The port lives until `remove_port`, or as long as its link. So must `output`.
  Port& add_port(Link& link, Output& output, std::string label, Instant now);
  void remove_port(Port& port);
  /// The port's device or connection is there, for the first time or again.
  static void reconnect(Port& port, Instant now);

  /// Adds a route to `address` through `port`, before any frame has come from there.
  void add_route(Port& port, wire::Address address, Instant now);

  /// Offers a frame that arrived on `from` to the outputs that should have it.
  OptionalDrop route(Port& from, wire::Frame frame, Instant now);

  /// Offers a frame of a local component to one port only. For a request to a vehicle, a port in
  /// a group stands for the group.
  OptionalDrop route_to(Port& from, Port& to, wire::Frame frame, Instant now);

  /// Accounts for a frame whose signature was refused. On redundant links every second copy looks
  /// like a replay, so the reason returned may be `duplicate` instead.
  DropReason refuse(Port& from, wire::Frame frame, DropReason reason, Instant now);

  /// Repeats unanswered requests on another link of their group.
  void on_deadline(Instant now);

  /// Whether a replay that began now would be withheld from a peer only because that peer is new.
  bool is_identifying_peers(Instant now) const;

  bool is_last_known_route(const Port& port) const { return routes_.is_last_known_route(port); }

 private:
  struct RoutedFrame;
  /// Why a frame has come a second time, byte for byte.
  enum class Recurrence { harmless, suspect, loop };

  OptionalDrop admit(RoutedFrame& routed);
  RecentFrames::Entry* find_recent(std::uint64_t key, Instant now);
  Recurrence judge_recurrence(Port& from, wire::Frame frame, RecentFrames::Entry& first,
                              Instant now);
  bool continues_sequence(const Port& from, wire::Frame frame) const;
  void warn_of_loop(std::uint32_t first, const Port& from, wire::Address source, Instant now);
  void learn(RoutedFrame& routed);
  void watch_for_clash(ComponentRoutes& component, Route& route, const RoutedFrame& routed);

  void broadcast(RoutedFrame& routed);
  void send_to_target(RoutedFrame& routed);
  /// Fills `targets_`, and returns whether there is a route to the target itself.
  bool find_targets(const RoutedFrame& routed);
  bool offer(Port& port, RoutedFrame& routed);
  OptionalDrop reason_to_refuse(const Port& port, const RoutedFrame& routed) const;
  bool hears_source(const Port& port, const RoutedFrame& routed) const;

  static bool may_hear_replay(const Port& port, wire::Frame frame, Instant now);

  void offer_to_group(Group& group, RoutedFrame& routed);
  template <class Visit>
  void for_each_port_through(const Link& member, const RoutedFrame& routed, Visit visit);
  void plan_second_tries(const Group& group);

  void warn_of_lost_write(const RoutedFrame& routed, DropReason reason);
  /// Limits notices: returns true at most once a minute for the same kind and subjects.
  bool should_notify(Notice::Kind kind, std::uint32_t first, std::uint32_t second, Instant now);

  Host host_;
  Instant deadline_ = never;
  RoutingPolicy policy_;
  std::vector<std::unique_ptr<Link>> links_;
  std::map<std::string, Group> groups_;
  std::map<std::uint32_t, Port*> ports_by_serial_;
  RouteTable routes_;
  RecentFrames recent_frames_;
  std::vector<Port*> targets_;
  std::map<std::tuple<Notice::Kind, std::uint32_t, std::uint32_t>, Instant> recent_notices_;
  std::uint32_t last_serial_ = 0;
  std::uint64_t last_frame_number_ = 0;
};

}  // namespace mavloom::route
