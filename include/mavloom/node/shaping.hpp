#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/schedule/modes.hpp"
#include "mavloom/schedule/stream.hpp"
#include "mavloom/wire/address.hpp"
#include "mavloom/wire/message_spec.hpp"

namespace mavloom::dialect {
class Dialect;
}

namespace mavloom::node {

/// The range of a stream's rate, besides 0 for off and `schedule::each_sample`.
inline constexpr double min_stream_hz = 0.0001;
inline constexpr double max_stream_hz = 1000;

/// How a `Vehicle` streams one message.
struct StreamRate {
  double hz = 0;
  /// When the link cannot carry everything, a stream of priority 2 keeps twice as much of its rate
  /// as one of 1, none is slowed below its `min_hz`, and a constant one is not slowed at all.
  double priority = 1;
  double min_hz = 0.2;
  bool constant = false;

  friend bool operator==(const StreamRate&, const StreamRate&) = default;
};

using StreamRates = std::map<wire::MessageId, StreamRate>;

/// What a `Vehicle` streams on a link until it is asked for something else. Heartbeats go at 1 Hz
/// unless it says otherwise, or is of high latency.
struct StreamMode {
  StreamRates streams;
  schedule::LinkMode::Bandwidth bandwidth = schedule::LinkMode::Bandwidth::normal;

  friend bool operator==(const StreamMode&, const StreamMode&) = default;
};

/// Finds one of PX4's modes by name, or else reads a mode file by path. A null `dialect` is the
/// built-in one.
Result<StreamMode> find_mode(std::string_view name_or_path,
                             const dialect::Dialect* dialect = nullptr);

/// Reads a list such as "ATTITUDE:50,EXTRA3:2" of messages and ArduPilot's groups.
Result<StreamRates> parse_rates(std::string_view list, const dialect::Dialect* dialect = nullptr);

/// How much goes to each peer of a link, and what goes first.
struct ShapingConfig {
  /// The most that is sent, in bytes/s. Without a budget, frames wait only while the driver or the
  /// radio pushes back.
  std::optional<double> budget;
  /// The fraction of the link that transfers get while streams want it too.
  double bulk_share = 0.5;
  /// The highest rate of a message, in hertz, for each source and instance.
  std::map<wire::MessageId, double> caps;
  /// These two replace the values in a message's `StreamRate`. They also hold for what is
  /// forwarded.
  std::map<wire::MessageId, double> priorities;
  std::map<wire::MessageId, double> min_rates;
  /// Whether the `txbuf` of RADIO_STATUS steers the budget. If empty, it does unless the link leads
  /// to an autopilot, which may be passing on the reports of a radio of its own. ArduPilot on a
  /// serial port is known not to.
  std::optional<bool> steer;
  /// Gives unsigned frames new sequence numbers, so that what was left out does not look like loss.
  bool renumber = false;
  /// Asks the vehicles on this link for the highest rate that any client wants, and serves each
  /// client its own.
  bool arbitrate = false;
  /// Whether each message is paid for, so that only commands, their acks and high-latency reports
  /// may be sent. If empty, that holds for a peer while it sends such reports and no heartbeat
  /// or telemetry.
  std::optional<bool> high_latency;

  /// What a `Vehicle` streams on this link. If it is empty, the vehicle's own mode is used.
  std::optional<StreamMode> mode;
  /// These rates replace those of the mode.
  StreamRates streams;

  friend bool operator==(const ShapingConfig&, const ShapingConfig&) = default;
};

struct ShapedStream {
  wire::Address source;
  wire::MessageId id = 0;
  schedule::StreamStatistics statistics;
};

/// The state of a peer whose frames pass through a scheduler.
struct ShapingStatistics {
  /// The bytes/s being shared out: the budget, or what the radio or driver was found to carry.
  /// Empty while nothing limits it.
  std::optional<double> capacity;
  bool is_steered = false;  ///< Whether a radio's reports set the capacity.
  /// The fraction of its rate that an adjustable stream of priority 1 is allowed.
  double multiplier = 1;
  std::size_t queued_frames = 0;
  std::size_t queued_bytes = 0;
  std::vector<ShapedStream> streams;
};

}  // namespace mavloom::node
