#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/silence.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/monitor/loss.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

/// Counts the frames that each source's sequence numbers say are missing from one byte stream.
///
/// A short gap counts at once. A long one counts when the next frame carries on from it, and is
/// taken back if the old numbering returns: then two senders share the address. Components of one
/// system that fill each other's gaps share a counter, and have lost nothing.
class LossTracker {
 public:
  /// Beyond this many, a new source is followed only in place of a silent one.
  static constexpr std::size_t max_sources = 1024;

  void observe(wire::Frame frame, Instant now) {
    if (latest_ < sources_.size()) {
      Source& source = sources_[latest_];
      if (source.loss.source == frame.source() && source.is_next(frame.sequence())) {
        source.advance(1, now);
        return;
      }
    }
    observe_another(frame, now);
  }

  /// Forgets every source.
  void reset();
  void forget(wire::Address address);

  /// In the order of their addresses.
  std::vector<SourceLoss> sources() const;

  /// How often frames from `address` went back to a second, independent numbering.
  std::uint64_t numbering_switches(wire::Address address) const;

 private:
  struct Source {
    SourceLoss loss;
    Instant heard;
    Instant other_heard;
    std::uint32_t switches = 0;
    std::uint32_t missing = 0;    // Bit n: frame `last - n` was counted as lost.
    std::uint8_t last = 0;        // The newest number of the current numbering.
    std::uint8_t other_last = 0;  // The same for the numbering before the last jump.
    std::uint8_t jump = 0;        // The frames that the last jump skipped.
    bool jump_counted = true;
    bool has_other = false;
    bool other_returned = false;
    bool shares_counter = false;  // Its last gap was filled by another component of its system.

    bool is_next(std::uint8_t sequence) const {
      return sequence == static_cast<std::uint8_t>(last + 1) && jump_counted;
    }
    void advance(unsigned step, Instant now) {
      last = static_cast<std::uint8_t>(last + step);
      missing = missing << step | ((1U << step) - 2);
      loss.lost += step - 1;
      ++loss.received;
      heard = now;
    }
    void take(std::uint8_t sequence, Instant now);
    bool continues_other(std::uint8_t sequence, Instant now) const;
    void return_to_other();
    void take_late(unsigned behind);
    void take_jump(std::uint8_t sequence, Instant now);
  };

  void observe_another(wire::Frame frame, Instant now);
  bool make_room(Instant now);
  void follow_shared_counter(std::size_t position, std::uint8_t sequence);
  std::size_t position_of(wire::Address address) const;

  std::vector<Source> sources_;  // Sorted by address.
  std::size_t latest_ = 0;
  base::SilenceSearch silent_;
};

}  // namespace mavloom::monitor
