#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/silence.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/monitor/loss.hpp"
#include "mavloom/wire/frame.hpp"
#include "monitor/sequence_tracker.hpp"
#include "monitor/thinning_detector.hpp"
#include "schedule/id_clash_detector.hpp"

namespace mavloom::monitor {

/// Counts the frames that each source has lost from one byte stream: the gaps in its
/// `SequenceTracker`, less those that its `ThinningDetector` puts down to a router. Components of
/// one system that fill each other's gaps share a counter, and have lost nothing.
class LossTracker {
 public:
  /// Beyond this many, a new source is followed only in place of a silent one.
  static constexpr std::size_t max_sources = 1024;

  void observe(wire::Frame frame, Instant now) {
    if (latest_ < sources_.size()) {
      Source& source = sources_[latest_];
      if (source.address == frame.source() && source.numbering.is_next(frame.sequence())) {
        source.numbering.take_next(now);
        update_detectors(source, frame, now);
        return;
      }
    }
    observe_another(frame, now);
  }

  /// Takes the link's total of parse errors, which can explain missing frames.
  void set_damaged_stretches(std::uint64_t total) { damaged_stretches_ = total; }

  /// Forgets every source.
  void reset();
  void forget(wire::Address address);

  /// In the order of their addresses.
  std::vector<SourceLoss> sources() const;

  /// How often frames from `address` went back to a second, independent numbering.
  std::uint64_t numbering_switches(wire::Address address) const;

  /// Null for an address that is not followed. It is valid until the next frame.
  const ThinningDetector* thinning(wire::Address address) const;

 private:
  struct Source {
    wire::Address address;
    SequenceTracker numbering;
    ThinningDetector thinning;
    schedule::IdClashDetector id_clash;
    bool shares_counter = false;  // Its last gap was filled by another component of its system.
  };

  void update_detectors(Source& source, wire::Frame frame, Instant now) const {
    source.id_clash.observe(frame);
    if (frame.is<msg::Heartbeat>()) {
      source.thinning.on_heartbeat(source.numbering, damaged_stretches_, now);
    }
  }
  void observe_another(wire::Frame frame, Instant now);
  bool make_room(Instant now);
  void follow_shared_counter(std::size_t position, std::uint8_t sequence);
  std::size_t position_of(wire::Address address) const;
  const Source* find(wire::Address address) const;

  std::vector<Source> sources_;  // Sorted by address.
  std::size_t latest_ = 0;
  std::uint64_t damaged_stretches_ = 0;
  base::SilenceSearch silent_;
};

}  // namespace mavloom::monitor
