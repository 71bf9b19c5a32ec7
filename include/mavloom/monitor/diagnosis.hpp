#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/address.hpp"
#include "mavloom/wire/message_spec.hpp"

namespace mavloom::monitor {

/// Why a link is slow or lossy.
enum class ProblemKind : std::uint8_t {
  wrong_baud,          ///< Bytes arrive, and are not MAVLink.
  serial_full,         ///< The serial line carries all that it can.
  radio_throttling,    ///< The radio's buffer fills, so the autopilot holds back.
  weak_signal,         ///< The radio signal is weak or noisy.
  loss_elsewhere,      ///< Frames are lost, and no radio reading accounts for it.
  transfer,            ///< Parameters, a mission, a file or a log crowd the streams.
  rate_conflict,       ///< Two stations ask for different rates.
  no_streams,          ///< The autopilot sends little but heartbeats.
  id_clash,            ///< Two senders have one address.
  dialect_difference,  ///< The sender defines a message otherwise, or we do not define it.
  silent_stream,       ///< A message was asked for and does not come.
  slow_streams,        ///< Less arrives than was asked for, and no cause was measured.
  thinned,             ///< A router on the way leaves frames out, to fit a slower link.
};

/// The doctor's verdict on a link.
enum class LinkHealth : std::uint8_t {
  unknown,    ///< Too little was seen to tell.
  healthy,    ///< Measured, and nothing is wrong.
  saturated,  ///< More is asked of the link than it carries.
  faulty,     ///< Something else is wrong.
};

/// The enumerator's name, which is also its name in JSON.
std::string_view to_string(ProblemKind cause);
std::string_view to_string(LinkHealth verdict);

/// A measurement behind a problem. The name ends in its unit, if it has one: "bytes_per_s".
struct Figure {
  std::string name;
  double value = 0;
};

/// One thing that the doctor found, with its evidence and its remedy.
struct Problem {
  ProblemKind cause = ProblemKind::slow_streams;
  /// False for what is worth knowing and leaves a link healthy, such as a transfer that ended.
  bool is_fault = true;
  std::string summary;  ///< A sentence or two with the figures.
  std::string fix;
  std::vector<Figure> figures;
  std::vector<std::string> messages;  ///< The names of the messages concerned.
};

/// What was asked of one message of a vehicle, and what arrives.
struct MeasuredStream {
  wire::Address source;
  wire::MessageId id = 0;
  std::string name;
  std::optional<double> requested_hz;  ///< Empty if no request was seen.
  double achieved_hz = 0;
  double bytes_per_s = 0;
  std::optional<double> fitting_hz;  ///< On a saturated link, a rate that would fit.
};

/// The doctor's result. An empty reading was not measured, which is not the same as zero.
struct Diagnosis {
  LinkHealth verdict = LinkHealth::unknown;
  Duration observed{};
  /// What arrived from the vehicle's side, averaged over the time for which it was heard.
  std::optional<double> bytes_per_s;
  std::optional<double> capacity_bytes_per_s;  ///< Of the serial line, if its rate is known.
  std::optional<double> loss;                  ///< From 0 to 1.
  std::vector<Problem> findings;               ///< Faults first, the likeliest cause leading.
  std::vector<MeasuredStream> streams;
  std::vector<std::string> cannot_tell;  ///< What could not be judged, and what that would take.

  /// The first problem of this kind, or null.
  const Problem* find(ProblemKind cause) const;
};

/// One line of JSON, as docs/doctor.md describes it.
std::string to_json(const Diagnosis& diagnosis);

}  // namespace mavloom::monitor
