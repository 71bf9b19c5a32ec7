#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/analysis/report.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/log/compact_table.hpp"
#include "mavloom/log/sessions.hpp"

// How each rate loop answers a step of its target, estimated from a flight. docs/response.md has
// the method. Times are in seconds, and a response is in units of the step, so 1 is the demand.

namespace mavloom::analysis {

enum class RateAxis : std::uint8_t { roll, pitch, yaw };

/// What a loop drives. A VTOL has loops for both its rotors and its surfaces.
enum class Actuators : std::uint8_t { rotors, surfaces, steering, thrusters };

struct LoopGain {
  std::string name;  ///< The autopilot's parameter.
  double value = 0;
};

/// One rate loop, for the time in which it flew with one set of gains.
struct FlownLoop {
  RateAxis axis = RateAxis::roll;
  Actuators actuators = Actuators::rotors;
  std::size_t session = 0;           ///< In `Report::sessions`.
  std::vector<std::size_t> flights;  ///< In `Report::flights`.
  std::vector<Span> spans;           ///< When it flew under rate control, and undisturbed.
  std::vector<LoopGain> gains;       ///< Those that the log gives, with the loop's filters.

  /// The fields that were read, such as "RATE.RDes" and "RATE.R". Empty if the log has none.
  std::string target;
  std::string measured;
  double degrees_per_unit = 1;      ///< A value of those fields, times this, is in deg/s.
  std::optional<double> sample_hz;  ///< Of the slower of the two.
};

/// The later in this list, the better.
enum class Trust : std::uint8_t { poor, fair, good };

/// One of the things on which a response's trust rests.
struct TrustCheck {
  /// "band", "sampling", "fit", "excitation", "movement", "source" or "airborne".
  std::string id;
  Trust trust = Trust::poor;
  std::string text;  ///< What was measured, in a sentence.
};

/// The response at one time after the step. The band from `low` to `high` is a 95% interval.
struct ResponsePoint {
  double time = 0;
  double value = 0;
  double low = 0;
  double high = 0;
};

struct StepResponse {
  FlownLoop loop;
  std::vector<Span> used;  ///< The parts of `loop.spans` in which the target moved enough.
  std::vector<ResponsePoint> curve;

  /// From the step to 90% of the demand. Empty if the curve ends before that.
  std::optional<double> rise_s;
  /// The same for the top and the bottom of the band.
  std::optional<double> earliest_rise_s;
  std::optional<double> latest_rise_s;
  double peak = 0;        ///< The curve's highest value.
  double peak_error = 0;  ///< Half the band's width at the peak.
  double peak_s = 0;
  double overshoot_percent = 0;  ///< It is 0 if the peak is below the demand.
  /// From when on it stays within 10% of the demand. Empty if the curve ends before that, or its
  /// band is too wide to tell.
  std::optional<double> settling_s;

  double fit = 0;             ///< The share of the rate's variance that the response explains.
  double excited_hz = 0;      ///< Up to here, the target moved more than what is left unexplained.
  Trust trust = Trust::poor;  ///< That of the worst check.
  std::vector<TrustCheck> checks;
  std::string advice;  ///< What would raise the trust. Empty if it is good.
};

enum class ResponseObstacle : std::uint8_t {
  not_flown,    ///< There is too little time in the air under rate control with one set of gains.
  not_logged,   ///< The log lacks the target or the rate.
  too_slow,     ///< The samples are too far apart for this loop.
  gaps,         ///< Records are missing too often.
  no_movement,  ///< The target moved too little, or too gently.
  unexplained,  ///< Something other than the target moved the vehicle most.
};

/// A loop for which the log supports no response.
struct RefusedResponse {
  FlownLoop loop;
  ResponseObstacle obstacle = ResponseObstacle::not_flown;
  std::string reason;  ///< In a sentence.
  std::string advice;  ///< What to log, or how to fly.
};

/// Both lists go by session, actuators and axis, and then by when the gains were first flown.
struct RateResponses {
  std::vector<StepResponse> axes;
  std::vector<RefusedResponse> refused;
};

/// By default, a session's flights with the same gains are taken together.
struct ResponseQuery {
  std::optional<std::size_t> flight;  ///< Only this one of `Report::flights`.
  std::optional<Span> span;           ///< Only this time, on each session's clock.
};

/// Finds a log's flights, and measures each rate loop in them or says why it cannot.
///
///     const auto responses = analysis::measure_responses({*reader, "flight.bin"});
///     if (!responses) return complain(responses.error());
///     for (const analysis::StepResponse& each : responses->axes) …
///
/// It fails as `analyze` does, and with `invalid_argument` for a flight that the log does not have
/// or a span that does not go forward.
Result<RateResponses> measure_responses(const Input& log, const ResponseQuery& query = {},
                                        const Options& options = {});

/// One log's records of a session.
struct ResponseRecords {
  const log::BootSession* boot = nullptr;
  std::span<const log::CompactTable> tables;  ///< They may hold other sessions and other types too.
};

/// The same for one of the report's sessions, from records that have been read already. A joined
/// session has those of two logs.
Result<RateResponses> measure_responses(const Report& report, std::size_t session,
                                        std::span<const ResponseRecords> records,
                                        const ResponseQuery& query = {});

/// The names that the JSON uses: "roll", "rotors", "good", "too_slow".
std::string_view name_of(RateAxis axis);
std::string_view name_of(Actuators actuators);
std::string_view name_of(Trust trust);
std::string_view name_of(ResponseObstacle obstacle);

/// One line of JSON, without a line feed.
std::string to_json(const RateResponses& responses);
/// As `mavloom log response` prints it.
std::string to_text(const RateResponses& responses);

}  // namespace mavloom::analysis
