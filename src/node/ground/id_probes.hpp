#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"

namespace mavloom::node {

/// When to send the probes that claim or defend an id, and when a claim may be taken as unopposed.
class IdProbes {
 public:
  /// Begins a claim.
  void claim(Instant now);

  /// Sends a few more, so that another program learns of us although some are lost.
  void announce(Instant now);

  /// When the next is due.
  Instant next() const { return next_; }

  /// Books a probe as sent, and returns its number.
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
