#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "link/loop.hpp"
#include "mavloom/node/statistics.hpp"
#include "node/shaping/rate_gate.hpp"

namespace mavloom::node {

class Outlet;
class Switchboard;

/// Remembers the rates that each client asked of each vehicle. A request goes on with the highest
/// that anyone wants, so the client gets the vehicle's own ack, and the surplus is thinned on the
/// way back.
class Arbiter {
 public:
  /// The source of the requests that no client sent.
  static constexpr wire::Address own_address{253, 240};

  explicit Arbiter(Switchboard& board);

  /// What to send to `vehicle` for a client's frame. Empty if that is the frame itself.
  wire::FrameBuffer on_request(wire::Frame frame, PeerId client, PeerId vehicle);
  /// A frame from a link that is arbitrated.
  void on_answer(wire::Frame frame, Instant now);

  bool serves(PeerId client) const { return clients_.contains(client); }
  /// Whether the client wants a frame that is on its way there.
  bool admits(wire::Frame frame, PeerId client, Instant now);
  /// A MESSAGE_INTERVAL as it holds for the client. Empty if the frame is right as it is.
  wire::FrameBuffer as_served(wire::Frame frame, PeerId client) const;

  void forget(PeerId client);

 private:
  /// A message, or from `first_group` up a group, of one system.
  struct Subject {
    static constexpr std::uint32_t first_group = 1U << 24U;

    std::uint32_t system = 0;
    std::uint32_t id = 0;
    friend auto operator<=>(const Subject&, const Subject&) = default;
  };
  struct Wishes {
    PeerId vehicle = 0;
    std::uint8_t component = 0;
    std::map<PeerId, double> hz;

    std::optional<double> highest() const;
  };
  struct Client {
    RateGate gate;
    std::set<Subject> asked_once;
  };
  /// What to go back to if the vehicle refuses.
  struct Unanswered {
    Subject subject;
    PeerId client = 0;
    wire::Address asker;
    std::optional<double> before;
    Instant time;
  };

  template <class Command>
  wire::FrameBuffer on_command(wire::Frame frame, Command command, PeerId client, PeerId vehicle);
  wire::FrameBuffer on_group_request(wire::Frame frame, PeerId client, PeerId vehicle);
  bool has_room_for(Subject subject);
  void wish(Subject subject, PeerId client, std::optional<double> hz, wire::Address target,
            PeerId vehicle);
  const Wishes* wishes_for(Subject subject) const;
  std::optional<double> highest(Subject subject) const;
  std::optional<double> lower_wish(Subject subject, PeerId client) const;
  void correct_members(std::uint32_t system, std::uint8_t group);
  void ask_soon(Subject subject);
  void ask();

  Switchboard& board_;
  std::map<Subject, Wishes> wishes_;
  std::map<PeerId, Client> clients_;
  std::deque<Unanswered> unanswered_;
  std::set<Subject> to_ask_;
  std::map<std::uint32_t, Instant> heard_;  ///< Each system, on the links that are arbitrated.
  Instant next_purge_;
  std::unique_ptr<link::Timer> timer_;
};

}  // namespace mavloom::node
