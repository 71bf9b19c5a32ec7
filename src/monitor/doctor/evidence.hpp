#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/wire/frame.hpp"

// The doctor remembers a link as a series of short periods, so that a rule can compare the time of
// a transfer or a weak signal with the rest.
namespace mavloom::monitor {

/// A period is long enough to hold a heartbeat and a radio's report, however they jitter.
inline constexpr Duration period_length = std::chrono::seconds(2);
inline constexpr double period_seconds = to_seconds(period_length);

struct StreamName {
  wire::Address source;
  wire::MessageId id = 0;
  friend auto operator<=>(const StreamName&, const StreamName&) = default;
};

/// How firmly a stream's frames are expected, given how it was requested. The weakest comes first.
enum class Expectation : std::uint8_t {
  none,
  conditional,  ///< Its group was asked for, and it is sent only if there is something to say.
  firm,         ///< Its group was asked for, and it is always sent.
  by_name,      ///< The message itself was asked for.
};

struct StreamCount {
  StreamName name;
  std::uint32_t frames = 0;
  std::uint32_t bytes = 0;
  float requested_hz = 0;
  Expectation expectation = Expectation::none;
};

/// Something that means trouble if it keeps happening.
struct Incident {
  enum class Kind : std::uint8_t {
    rate_overridden,    ///< `source` changed a rate that another station had set.
    rate_reverted,      ///< `source` went back to a rate that it had itself replaced.
    rate_reported,      ///< A stream parameter of `source` got a new value.
    identity_changed,   ///< The heartbeats of `source` name another type or autopilot.
    clock_fell,         ///< The time since `source` booted went back.
    numbering_changed,  ///< `source` went over to a second sequence counter.
    other_dialect,      ///< A frame of `id` failed its checksum as the ones before it did.
    unknown_id,
  };

  Kind kind = Kind::unknown_id;
  wire::Address source;
  wire::MessageId id = 0;
  friend auto operator<=>(const Incident&, const Incident&) = default;
};

struct Period {
  /// Counted from the first event. A period in which nothing happened is left out.
  std::int64_t index = 0;

  std::uint64_t vehicle_bytes = 0;
  std::uint64_t ground_bytes = 0;
  std::uint64_t telemetry_frames = 0;  ///< The autopilot's state messages, other than heartbeats.
  std::uint64_t telemetry_bytes = 0;
  std::uint64_t transfer_frames = 0;
  std::uint64_t transfer_bytes = 0;
  std::string_view transfer_kind;
  bool awaits_log_data = false;  ///< A log is being downloaded, but its data is not seen here.

  std::int64_t received = 0;  ///< Of the autopilot's frames, as is `lost`.
  std::int64_t lost = 0;
  std::uint64_t heartbeats = 0;
  std::uint64_t missed_heartbeats = 0;
  /// A router left frames out, so `lost` is only what damage and missed heartbeats show.
  bool is_thinned = false;
  std::uint64_t arrived_bytes = 0;  ///< In frames that passed their checksum.
  std::uint64_t damaged_bytes = 0;
  std::uint64_t damaged_stretches = 0;

  std::optional<RadioReading> radio;  ///< The last report, with the lowest `free_buffer`.
  std::optional<std::uint8_t> most_free_buffer;
  std::uint64_t radio_errors = 0;

  bool has_new_request = false;
  bool has_restart = false;
  bool was_full = false;             ///< A sender or a stream found no room, and was not followed.
  std::vector<StreamCount> streams;  ///< Sorted by name.
  std::map<Incident, std::uint64_t> incidents;

  bool is_heard() const { return vehicle_bytes != 0; }
};

/// ArduPilot's stream parameters: by the prefix of a port ("SR1_"), each group's rate by its place
/// in `schedule::ardupilot_groups()`.
struct StreamParameters {
  wire::Address source;
  std::map<std::string, std::map<std::size_t, float>> ports;
  std::int64_t changed_in = -1;  ///< The last period in which one of them got a new value.
};

struct Evidence {
  std::deque<Period> periods;  ///< The last may be under way.
  std::int64_t current = 0;    ///< The index of the period that is under way.
  Duration observed{};
  /// The time since the vehicle was last heard, which may be longer than the periods reach back.
  std::optional<Duration> silence;

  std::set<wire::Address> autopilots;
  bool is_px4 = false;
  autopilot::HighLatencyDetector latency;
  bool has_stream_request = false;    ///< REQUEST_DATA_STREAM or an interval, to turn something on.
  std::set<wire::Address> stations;   ///< Ground stations, by their heartbeats.
  std::set<wire::MessageId> refused;  ///< The autopilot refused an interval for these.
  StreamParameters parameters;
};

}  // namespace mavloom::monitor
