#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/monitor/diagnosis.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

struct DoctorOptions {
  /// Of the slowest serial line on the way from the autopilot.
  std::optional<std::uint32_t> baud;
  /// What the autopilot was asked for, in Hz. It overrides the requests that are seen.
  std::map<wire::MessageId, double> rates;
  /// For a live link: it is judged as it is now, by this much of its past. If empty, as for a log,
  /// all is judged, and the vehicle may have been switched off at the end. At most 12 hours count.
  std::optional<Duration> memory;
  /// As `rates`, for the messages of ArduPilot's stream groups. No vehicle sends all of a group.
  std::map<wire::MessageId, double> group_rates;
};

/// Says why a link is slow or lossy, from its traffic in both directions. It does no I/O and reads
/// no clock, so it works alike on a link and on a log. `now` never goes back.
class Doctor {
 public:
  explicit Doctor(dialect::Dialect dialect, DoctorOptions options = {});
  Doctor(Doctor&&) noexcept;
  Doctor& operator=(Doctor&&) noexcept;
  ~Doctor();

  /// A frame that arrived, or any frame of a log.
  void observe(wire::Frame frame, Instant now);
  /// A frame that we sent. Gaps in its numbering are not loss.
  void observe_sent(wire::Frame frame, Instant now);
  /// Bytes that were no frame, in so many stretches.
  void observe_damage(std::uint64_t bytes, std::uint64_t stretches, Instant now);
  /// A whole frame that was dropped because its sender defines the message otherwise.
  void observe_other_dialect(wire::Frame frame, Instant now);

  /// It takes about 5 s of traffic to judge rates.
  Diagnosis diagnose(Instant now);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::monitor
