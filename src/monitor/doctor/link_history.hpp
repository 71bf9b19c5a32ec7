#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/monitor/doctor.hpp"
#include "monitor/doctor/evidence.hpp"
#include "monitor/doctor/requests.hpp"

namespace mavloom::monitor {

using Periods = std::vector<const Period*>;
using PeriodTest = std::function<bool(const Period&)>;

Periods filtered(const Periods& periods, const PeriodTest& test);
/// `periods` less `others`. Both must be in order of time, and so is the result.
Periods without(const Periods& periods, const Periods& others);
/// The periods that pass the test in runs of three (6 s), provided that they make up a quarter of
/// all or half a minute. Otherwise there are none, so that a short stall of whatever stamped the
/// log is ignored.
Periods lasting(const Periods& periods, const PeriodTest& test);

double seconds_in(const Periods& periods);
bool has_radio_in(const Periods& periods);

template <class Count>
double total(const Periods& periods, Count Period::* member) {
  double sum = 0;
  for (const Period* period : periods) sum += static_cast<double>(period->*member);
  return sum;
}

template <class Count>
double per_second(const Periods& periods, Count Period::* member) {
  return periods.empty() ? 0 : total(periods, member) / seconds_in(periods);
}

/// The fraction of the autopilot's frames that was lost.
double loss_in(const Periods& periods);

/// The median over those periods that have the reading.
std::optional<double> median(const Periods& periods,
                             const std::function<std::optional<double>(const Period&)>& reading);

/// One stream's measurements over some periods, under the request that applied for longest.
struct StreamSummary {
  MeasuredStream rate;
  Expectation expectation = Expectation::none;
  double seconds = 0;
  double frame_size = 0;

  /// Whether enough frames were expected for their absence to mean something.
  bool is_judged() const;
  double fulfilment() const { return rate.achieved_hz / *rate.requested_hz; }
};

/// The evidence, sorted into the kinds of period that the rules compare.
class LinkHistory {
 public:
  LinkHistory(const Evidence& collected, const DoctorOptions& given,
              const dialect::Dialect& definitions, const GroupMembers& groups);

  std::vector<StreamSummary> summarize_streams(const Periods& periods) const;
  /// The frames that were sent, including lost ones, divided by the fewest that would satisfy the
  /// requests. Below 1 the streams fall short. It is empty if too few were expected.
  std::optional<double> sufficiency(const Period& period) const;
  std::map<Incident, std::uint64_t> incidents(Incident::Kind kind) const;
  std::string name_of(wire::MessageId id) const;
  bool is_live() const { return options.memory.has_value(); }

  const Evidence& evidence;
  const DoctorOptions& options;
  const dialect::Dialect& dialect;

  Periods all;        ///< Including the one under way.
  Periods heard;      ///< Complete, with something from the vehicle.
  Periods whole;      ///< Heard, and not adjacent to a silence.
  Periods transfers;  ///< Whole, and a transfer runs.
  Periods steady;  ///< Whole, not in or beside a transfer, and without a new request or a restart.
  Periods slow;    ///< Steady, and the streams keep falling short of their requests.

  /// The port whose stream parameters stand in for requests that were not seen.
  std::string parameter_port;
  bool is_port_certain = false;

 private:
  struct Asked {
    float hz = 0;
    Expectation expectation = Expectation::none;
  };

  void sort_periods();
  void choose_parameter_port(const GroupMembers& groups);
  Asked asked(const Period& period, const StreamCount& count) const;

  std::set<StreamName> ever_heard_;
  std::map<StreamName, Asked> by_parameter_;
};

}  // namespace mavloom::monitor
