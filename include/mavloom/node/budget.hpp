#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/shaping.hpp"

namespace mavloom::log {
class Reader;
}

namespace mavloom::node {

/// What is known of a link. Each part that is given limits it.
struct LinkLimits {
  std::optional<double> bytes_per_s;
  std::uint32_t baud = 0;      ///< Of a serial line, 8N1. It is 0 if unknown.
  std::uint16_t air_rate = 0;  ///< Of a SiK radio, in kbit/s. It is 0 if there is none.
  bool ecc = false;            ///< The radio corrects errors.
  bool both_ways = false;      ///< The radio is as busy going up as coming down.
};

/// The bytes a second that the link carries, or nothing if no limit is given. A radio without a
/// `baud` is taken to run at 57600.
std::optional<double> link_capacity(const LinkLimits& limits);

struct BudgetFraming {
  bool is_signed = false;
  bool is_v1 = false;
};

/// One stream, and what it costs.
struct BudgetLine {
  wire::MessageId id = 0;
  std::string name;
  std::optional<wire::Address> source;  ///< It is known only from a log.
  StreamRate rate;
  double frame_bytes = 0;
  double fitting_hz = 0;  ///< The rate that it would get. `plan_budget` sets it.

  /// False for a stream that sends each sample, whose rate only its source knows.
  bool has_rate() const { return rate.hz != schedule::each_sample; }
  double bytes_per_s() const { return has_rate() ? rate.hz * frame_bytes : 0; }
};

/// The streams that are asked for by name.
struct WantedStreams {
  StreamRates rates;
  /// Members of a named group that few vehicles send. They are not counted unless they were
  /// measured. Clear this to count whole groups.
  std::set<wire::MessageId> rare;
};

/// Reads lists such as "ATTITUDE:50,EXTRA3:2". They add to the streams of `mode`, which is as for
/// `find_mode`, and replace its rates. The mode "custom" is the heartbeat alone, and an empty one
/// has no stream.
Result<WantedStreams> parse_wanted_streams(
    const std::vector<std::string>& lists, const std::string& mode,
    const dialect::Dialect& dialect = dialect::Dialect::builtin());

/// What vehicles sent in a tlog, each at its mean rate and size. Transfers are left out, and so are
/// stations and radios. It reads the log once. Errors call the log `name`.
Result<std::vector<BudgetLine>> measure_streams(const log::Reader& tlog, const std::string& name,
                                                BudgetFraming framing = {});

struct BudgetRequest {
  double capacity = 0;  ///< In bytes a second.
  /// These are counted with every field in use, so that no frame is longer.
  WantedStreams wanted;
  /// From `measure_streams`. A wanted stream replaces the measured ones of its message.
  std::vector<BudgetLine> measured;
  BudgetFraming framing;
};

/// Amounts are in bytes a second.
struct BudgetPlan {
  std::vector<BudgetLine> lines;  ///< The costliest is first.
  double capacity = 0;
  double total = 0;
  double fitted_total = 0;
  bool fits = false;
  /// False if what cannot be slowed is already too much.
  bool can_fit = false;
  /// The messages of `WantedStreams::rare`, which are in no line.
  std::vector<std::string> not_counted;
  /// The messages that are in no line because MAVLink 1 cannot carry them.
  std::vector<std::string> beyond_mavlink1;
};

/// Says whether streams fit a link. The fitted rates are those that the scheduler would give.
BudgetPlan plan_budget(const BudgetRequest& request,
                       const dialect::Dialect& dialect = dialect::Dialect::builtin());

/// One line of JSON, without a line break.
std::string to_json(const BudgetPlan& plan);

}  // namespace mavloom::node
