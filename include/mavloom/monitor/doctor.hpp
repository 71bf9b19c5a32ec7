#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/monitor/diagnosis.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

/// How the reader of a diagnosis can tell the doctor more, such as "--baud". The advice names only
/// those that are not empty, so that it can be followed in the program that shows it.
struct OptionNames {
  std::string rate;
  std::string baud;
  std::string dialect;
};

struct DoctorOptions {
  /// The baud rate of the slowest serial line on the way from the autopilot.
  std::optional<std::uint32_t> baud;
  /// What the autopilot was asked for, in Hz. It overrides the requests that are seen.
  std::map<wire::MessageId, double> rates;
  /// For a live link, how much of its past is judged. Leave it empty for a log: all of that is
  /// judged, and silence at its end is no fault, as the vehicle may have been switched off. At most
  /// 12 hours count.
  std::optional<Duration> memory;
  /// As `rates`, but asked for through ArduPilot's stream groups. No vehicle sends every message of
  /// a group, so an absent one is no fault.
  std::map<wire::MessageId, double> group_rates;
  OptionNames option_names;
};

/// Says why a link is slow or lossy, from its traffic in both directions. It does no I/O and reads
/// no clock, so it works alike on a link and on a log. `now` never goes back.
class Doctor {
 public:
  explicit Doctor(dialect::Dialect dialect, DoctorOptions options = {});
  Doctor(Doctor&&) noexcept;
  Doctor& operator=(Doctor&&) noexcept;
  ~Doctor();

  /// Takes a frame that arrived, or any frame of a log.
  void observe(wire::Frame frame, Instant now);
  /// Takes a frame that we sent. Gaps in its numbering are not loss.
  void observe_sent(wire::Frame frame, Instant now);
  /// Reports `bytes` that were not frames, in `stretches` separate runs.
  void observe_damage(std::uint64_t bytes, std::uint64_t stretches, Instant now);
  /// Takes a whole frame that was dropped because its sender defines the message differently.
  void observe_other_dialect(wire::Frame frame, Instant now);

  /// Reports that the link was last heard at `time`, before this doctor began to observe it.
  void observe_earlier_traffic(Instant time);

  /// Judges the link from what has been observed. Judging rates takes about 5 s of traffic.
  Diagnosis diagnose(Instant now);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::monitor
