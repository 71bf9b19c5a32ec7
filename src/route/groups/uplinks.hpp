#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "route/groups/downlinks.hpp"
#include "route/requests/exchange.hpp"

namespace mavloom::route {

/// How far a link can be trusted with a request, best first.
enum class UplinkRating : std::uint8_t {
  proven,    ///< A request that took only this link was answered promptly.
  missed,    ///< As `proven`, but the latest request was not answered.
  untried,   ///< Its downlink is prompt, and its uplink has not been tested.
  quiet,     ///< Its downlink has just fallen silent.
  doubtful,  ///< A request went unanswered, and the link is unproven or another has answered since.
  late,      ///< Its lag or its round trip is too long.
  silent,    ///< Its downlink has been silent for seconds.
  failing,   ///< It has left several requests in a row unanswered.
};

/// Rates each link's uplink by the answers of one system.
class Uplinks {
 public:
  /// A longer round trip is not prompt.
  static constexpr Duration prompt_round_trip = std::chrono::seconds(1);

  explicit Uplinks(const Downlinks& downlinks) : downlinks_(downlinks) {}

  /// A request that expects an answer has gone up `member`.
  void sent(MemberId member, Request::Kind kind, Instant now);
  /// An answer has come that is probably to a request that went up `member`.
  void answered(MemberId member, Instant now);
  /// An answer has come that can only be to the request that went up `member` at `sent_at`.
  void prove(MemberId member, Instant sent_at, bool is_probe, Instant now);
  void forget(MemberId member) { links_.erase(member); }

  UplinkRating rating(MemberId member, Request::Kind kind, Instant now) const;
  bool has_prompt_link(Instant now) const;
  /// How long an answer should take.
  Duration round_trip(MemberId member, Instant now) const;
  Instant last_miss(MemberId member) const { return link(member).last_counted; }
  Instant last_probed(MemberId member) const { return link(member).last_probed; }
  bool awaits_echo(MemberId member) const { return link(member).unechoed_since != never; }
  /// Whether the system has ever answered, by any link.
  bool has_answers() const { return last_answer_.has_value(); }

 private:
  struct Uplink {
    std::optional<Duration> round_trip;
    Instant proven_for;  ///< When the request that proved it last was sent.
    /// The requests since the link's last answer. Those sent within one time-out count as one.
    unsigned unanswered = 0;
    unsigned unanswered_writes = 0;
    Instant unanswered_since = never;
    Instant last_counted;
    Instant unechoed_since = never;
    Instant last_probed = Instant::min();
  };

  const Uplink& link(MemberId member) const;
  Duration timeout(MemberId member, Instant now) const;

  const Downlinks& downlinks_;
  std::map<MemberId, Uplink> links_;
  std::optional<Instant> last_answer_;
  bool echoes_probes_ = false;  ///< The system has answered a probe, which not every vehicle does.
};

}  // namespace mavloom::route
