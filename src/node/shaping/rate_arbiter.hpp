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

class PeerOutput;
class HubCore;

/// Lets several clients ask one vehicle for different message rates.
///
/// It remembers the rate that each client asked of each vehicle. A request is passed on with the
/// highest rate that anyone wants, so the client gets the vehicle's own ack, and the surplus is
/// thinned on the way back. If the vehicle refuses, the client's earlier rate is restored. When a
/// client leaves, the arbiter itself asks for the highest rate that remains.
class RateArbiter {
 public:
  /// The source of the requests that no client sent.
  static constexpr wire::Address own_address{253, 240};

  explicit RateArbiter(HubCore& core);

  /// What to send to `vehicle` for a client's frame. Empty if that is the frame itself.
  wire::FrameBuffer on_request(wire::Frame frame, PeerId client, PeerId vehicle);
  /// Takes each frame from a link that is arbitrated, to see whether requests were accepted.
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
  struct RequestedRates {
    PeerId vehicle = 0;
    std::uint8_t component = 0;
    std::map<PeerId, double> hz;

    std::optional<double> highest() const;
  };
  struct Client {
    RateGate gate;
    std::set<Subject> asked_once;
  };
  /// A request that awaits its ack, with the rate to restore if the vehicle refuses.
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
  void note_rate(Subject subject, PeerId client, std::optional<double> hz, wire::Address target,
                 PeerId vehicle);
  const RequestedRates* rates_for_subject(Subject subject) const;
  std::optional<double> highest(Subject subject) const;
  std::optional<double> thinned_rate(Subject subject, PeerId client) const;
  void correct_members(std::uint32_t system, std::uint8_t group);
  void ask_soon(Subject subject);
  void ask();

  HubCore& core_;
  std::map<Subject, RequestedRates> rates_;
  std::map<PeerId, Client> clients_;
  std::deque<Unanswered> unanswered_;
  std::set<Subject> to_ask_;
  /// When each system was last heard on an arbitrated link.
  std::map<std::uint32_t, Instant> heard_;
  Instant next_purge_;
  std::unique_ptr<link::Timer> timer_;
};

}  // namespace mavloom::node
