#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/points.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/wire/address.hpp"

// What `analyze` finds: plain values that outlive the logs. Times are seconds on the clock of their
// session. Text from a log is as the vehicle wrote it, and may be any bytes.

namespace mavloom::analysis {

struct Span {
  double begin = 0;
  double end = 0;

  double length() const { return end - begin; }
  bool holds(double time) const { return begin <= time && time <= end; }
  friend bool operator==(const Span&, const Span&) = default;
};

/// One value of one record, just as `log::Record::value` reads it.
struct Evidence {
  std::size_t file = 0;  ///< In `Report::files`.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::string message;
  std::string field;
  double value = 0;
  std::optional<std::string> text;  ///< In place of `value`. Its chunks are joined.
  double time = 0;
};

/// A value over time, in the same unit whatever the log's format.
struct Signal {
  struct Origin {
    std::size_t file = 0;
    std::string message;
    std::vector<std::string> fields;
    int sensor = 0;  ///< Which of the autopilot's sensors of this kind, from 0, gave most records.
  };

  std::string id;    ///< "vibration", "attitude.error", "motor.3".
  int instance = 0;  ///< Tells sensors of one kind apart: 0 is the first, or the one in use.
  std::string unit;
  Origin origin;  ///< The records of the points. A computed signal may draw on others too.
  Points points;
  /// How many points it has, if `points` was left empty: see `Options::keeps_points`.
  std::size_t points_left_out = 0;
};

enum class RuleState : std::uint8_t { triggered, clear, unassessable, not_applicable };

/// A time in which a rule's condition held, or a moment at which the autopilot reported it.
struct RuleFinding {
  Span span;
  std::optional<double> peak;  ///< The signal's worst value. Empty for a report.
  bool is_symptom = false;     ///< It began after a loss of control or an impact.
  std::vector<Evidence> evidence;
};

struct RuleResult {
  static constexpr std::size_t max_findings = 50;

  std::string id;
  int instance = 0;  ///< The instance of the signal that was judged.
  std::string title;
  RuleState state = RuleState::unassessable;
  std::string reason;  ///< Why it has that state, in a sentence.
  std::string needs;   ///< If unassessable: the message and rate that would settle it.

  std::string signal;  ///< An id in `Flight::signal_list`, if the log has it.
  std::string unit;
  bool is_lower_limit = false;  ///< The fault lies below the threshold.
  std::optional<double> threshold;
  double hold = 0;
  std::string source;  ///< Where the threshold comes from.

  /// Together they make up `Flight::watched`, unless the rule does not apply.
  std::vector<Span> assessed;
  std::vector<Span> unassessed;
  std::vector<RuleFinding> findings;  ///< The first `max_findings`, in time order.
};

enum class CauseKind : std::uint8_t {
  motor,   ///< One motor or several, but not all, dead or weak.
  thrust,  ///< All of them short together, or a plane's forward drive.
  vibration,
  compass,
  gps,
  battery,  ///< The pack running low.
  power,    ///< The supply failing.
  rc,
  link,
  estimator,
  barometer,
  airspeed,  ///< The sensor.
  stall,
  control,  ///< A control surface, a servo or a tail rotor.
  tuning,   ///< The controller oscillates.
  imu,
  land_detector,
  processor,
  leak,
  logging,  ///< This and the next are only warned of.
  setup,
  unknown
};

/// `possible`: the samples are too sparse to trigger a rule, or something else would look the same.
enum class Confidence : std::uint8_t { possible, likely };

struct Argument {
  std::string text;
  std::string rule;  ///< The id of the rule behind it, if there is one.
  std::vector<Evidence> evidence;
  int instance = 0;  ///< The instance that the rule judged.
};

/// A cause, or a warning.
struct Cause {
  CauseKind kind = CauseKind::unknown;
  std::optional<int> motor;  ///< From 1, as the autopilot counts. Empty if the log cannot tell.
  std::size_t flight = 0;    ///< In `Report::flights`.
  Confidence confidence = Confidence::possible;
  std::string summary;
  double onset = 0;              ///< The first sample that shows it.
  double onset_uncertainty = 0;  ///< It may have begun this much earlier.
  bool ties_with_next = false;   ///< The two onsets are too close to order.
  std::vector<Argument> supporting;
  std::vector<Argument> against;
  std::string check;  ///< What to do about it before the next flight.
};

/// `under_way` is a rover's or submarine's armed time. `down` follows an impact. A VTOL has the
/// last three in place of `airborne`.
enum class PhaseKind : std::uint8_t {
  ground,
  takeoff,
  airborne,
  landing,
  upset,
  down,
  under_way,
  hover,
  transition,
  cruise
};

/// The worst that happened in a flight. The later in this list, the worse.
enum class Outcome : std::uint8_t {
  not_flown,
  uneventful,  ///< It stayed in control, which it may do in spite of a fault.
  failsafe,
  forced_landing,
  log_stops,  ///< The records end in the air.
  loss_of_control,
  impact
};

struct Phase {
  PhaseKind kind = PhaseKind::ground;
  Span span;
};

/// Where a record lies.
struct RecordLocation {
  std::size_t file = 0;  ///< In `Report::files`.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

/// One number that describes a flight, to compare it with others. docs/analysis.md lists them.
struct Figure {
  std::string name;             ///< "vibration", "motor_balance", "battery_resistance".
  std::optional<int> instance;  ///< A motor, from 1, or a battery, from 0.
  double value = 0;             ///< It is finite.
  std::string unit;
  /// Values of one name can be compared only if this is equal too. It is empty for a quantity that
  /// depends on neither the autopilot nor the log.
  std::string scale;
  std::string source;              ///< The message and field that it mainly comes from.
  double basis_s = 0;              ///< How much of the flight lies behind it.
  std::vector<Evidence> evidence;  ///< A typical record, or the two ends of a change. Never empty.
};

/// The time from one arming to the next disarming, or to the end of the records.
struct Flight {
  std::size_t session = 0;  ///< In `Report::sessions`.
  Span armed;
  Span watched;  ///< What a rule must see to be clear: all the time that it may have been flying.
  bool flew = false;
  bool start_is_seen = false;
  bool end_is_seen = false;
  std::vector<Phase> phases;        ///< Together they make up `armed`.
  std::vector<Signal> signal_list;  ///< Not `signals`, which is a macro of Qt.
  /// Every rule, in the order of `rule_definitions`. A rule's further instances follow its first.
  std::vector<RuleResult> rules;
  /// Ranked. A cause had a consequence, or the autopilot could no longer trust or do something.
  std::vector<Cause> causes;
  std::vector<Cause> warnings;  ///< What was only out of bounds, by onset.
  Outcome outcome = Outcome::not_flown;
  std::string story;                      ///< What happened, in a few sentences.
  std::vector<std::string> not_examined;  ///< The parts on which the log says nothing.

  double flown_s = 0;                        ///< The time that it is known to have been in the air.
  std::optional<std::int64_t> start_utc_us;  ///< By the vehicle, or else by a tlog's stamps.
  std::optional<RecordLocation> record;      ///< A record from the beginning of `armed`.
  std::vector<Figure> figures;               ///< Only those that the log supports.

  /// Each is null if there is none.
  const Figure* figure(std::string_view name, std::optional<int> instance = {}) const;
  const Signal* signal(std::string_view id, int instance = 0) const;
  const RuleResult* rule(std::string_view id, int instance = 0) const;
};

struct ModeChange {
  std::string name;
  Evidence evidence;
};

/// A text, or a DataFlash error put into words.
struct LoggedNotice {
  std::string text;
  std::optional<int> severity;  ///< 0, emergency, to 7, debug.
  Evidence evidence;
};

struct LoggedMissionItem {
  int sequence = 0;
  int command = 0;      ///< A MAV_CMD.
  double latitude = 0;  ///< In degrees, as is the next.
  double longitude = 0;
  double altitude = 0;
  Evidence evidence;
};

struct WaypointReached {
  int sequence = 0;
  Evidence evidence;
};

/// A value of a parameter, and the record that gave it.
struct ParameterValue {
  double value = 0;
  double time = 0;
  std::size_t file = 0;  ///< In `Report::files`.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

struct SessionParameter {
  std::string name;
  double value = 0;                       ///< The last that the session gave.
  std::optional<double> default_value{};  ///< Empty if the log does not tell it.
  /// The first value that is known, then each change. A first value that only an earlier or a later
  /// session logged has the time at which this one begins or ends.
  std::vector<ParameterValue> history{};
};

/// What tells one aircraft from another. Each part is empty if the log does not give it.
struct AircraftIdentity {
  /// The unique id of the flight controller's processor, in upper-case hexadecimal. A tlog and an
  /// on-board log give the same. It is empty for the autopilots' own simulators.
  std::string board_id;
  std::optional<RecordLocation> board_record;
  std::optional<std::int64_t> serial_number;  ///< ArduPilot's BRD_SERIAL_NUM, unless it is 0.
  std::optional<std::int64_t> system_id;      ///< MAVLink's. Most aircraft leave it at 1.
};

/// One vehicle from one boot to the next, as far as it was logged.
struct SessionReport {
  std::size_t file = 0;                    ///< Where its signals come from.
  std::optional<std::size_t> joined_file;  ///< Another log of the same boot, which fills in.
  std::optional<wire::Address> source;
  autopilot::VehicleKind vehicle = autopilot::VehicleKind::unknown;
  autopilot::Family autopilot = autopilot::Family::other;
  std::string firmware;
  int motors = 0;  ///< The number of like motors, whose commands can be compared.

  log::ClockKind clock = log::ClockKind::boot;
  Span span;
  std::optional<std::int64_t> boot_utc_us;  ///< When it booted, by its GPS or clock.
  std::uint64_t first_offset = 0;           ///< Its records lie from here to `end_offset`.
  std::uint64_t end_offset = 0;
  log::BootSession logged;  ///< It gives any record of `file` its time in this report.

  std::vector<ModeChange> modes;
  std::vector<LoggedNotice> notices;
  std::vector<LoggedMissionItem> mission;  ///< The last that was logged.
  std::vector<WaypointReached> reached;
  std::vector<SessionParameter> parameters;  ///< Sorted by name.
  AircraftIdentity identity;
};

struct ReportFile {
  std::string name;
  std::string format;
  std::uint64_t size = 0;
  std::string sha256;  ///< In hexadecimal.
  std::uint64_t damaged_bytes = 0;
  std::vector<std::string> passed_limits;  ///< As in `log::Summary`.
  std::optional<log::Packing> packing;
};

struct Report {
  std::vector<ReportFile> files;
  std::vector<SessionReport> sessions;
  std::vector<Flight> flights;

  /// Over all flights: triggered if in any, and clear only if in each that flew. Spans and findings
  /// are those of the flight that decides the state. With one flight, they are that flight's.
  std::vector<RuleResult> rules;
  /// Every flight's causes: those of a flight that ended in an accident first, and `unknown` last.
  std::vector<Cause> causes;
  std::vector<Cause> warnings;  ///< Every flight's, in the order of the flights.

  /// Set if points were left out. It holds the log's packed records, and copies share it.
  std::function<std::vector<Signal>(std::size_t flight)> compute_signals;
  /// A flight's `signal_list`, with any points that were left out. Those are computed anew, most
  /// quickly session by session. One thread at a time may call it or use the log's reader.
  std::vector<Signal> signals_with_points(std::size_t flight) const;
};

/// The names that the JSON uses: "not_applicable", "motor", "under_way".
std::string_view name_of(RuleState state);
std::string_view name_of(CauseKind kind);
std::string_view name_of(Confidence confidence);
std::string_view name_of(PhaseKind kind);
std::string_view name_of(Outcome outcome);
std::string_view name_of(autopilot::VehicleKind kind);
std::string_view name_of(autopilot::Family family);

struct JsonOptions {
  bool with_points = false;  ///< Every point of every signal, with its byte range.
};

/// The report as one line of JSON, without a line feed. An instance is named only if it is not 0.
std::string to_json(const Report& report, const JsonOptions& options = {});

/// Takes a long text piece by piece.
using TextSink = std::function<void(std::string_view piece)>;

/// The same text as `to_json`, without holding all of it.
void write_json(const Report& report, const TextSink& sink, const JsonOptions& options = {});

}  // namespace mavloom::analysis
