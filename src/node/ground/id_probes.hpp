#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"

namespace mavloom::node {

/// Schedules the TIMESYNC probes that claim or defend an id, and says when a claim counts as
/// unopposed.
class IdProbes {
 public:
  /// Begins a claim.
  void claim(Instant now);

  /// Begins a round of probes, so that another program learns of us even if some are lost.
  void announce(Instant now);

  /// When the next probe is due.
  Instant next() const { return next_; }

  /// Records a probe as sent, and returns its number.
  std::uint8_t sent(Instant now);
  void echoed(std::uint8_t number, Instant now);

  /// When the claim is over. It is `never` if none is under way.
  Instant claim_end() const { return claim_end_; }
  void end_claim() { claim_end_ = never; }

 private:
  std::array<Instant, 256> sent_at_{};
  std::uint8_t number_ = 0;
  int probes_left_ = 0;
  int echoes_wanted_ = 0;
  int quick_probes_left_ = 0;
  Instant next_ = never;
  Instant claim_end_ = never;
  std::optional<Instant> earliest_end_;
};

}  // namespace mavloom::node
