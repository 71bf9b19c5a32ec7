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

Periods those(const Periods& periods, const PeriodTest& test);
/// Both are in order of time, as is the result.
Periods without(const Periods& periods, const Periods& others);
/// The periods that pass, for 6 s on end, if they make a quarter of all or half a minute. So a
/// hiccup of whoever stamped the log is nothing.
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

/// Of the periods that have the reading.
std::optional<double> median(const Periods& periods,
                             const std::function<std::optional<double>(const Period&)>& reading);

/// A stream over some periods, under the request that stood longest.
struct Tally {
  MeasuredStream rate;
  Promise promise = Promise::none;
  double seconds = 0;
  double frame_size = 0;

  /// Whether enough frames were promised for their absence to mean something.
  bool is_judged() const;
  double fulfilment() const { return rate.achieved_hz / *rate.requested_hz; }
};

/// The evidence, sorted into the kinds of period that the rules compare.
class Chart {
 public:
  Chart(const Evidence& collected, const DoctorOptions& given, const dialect::Dialect& definitions,
        const GroupMembers& groups);

  std::vector<Tally> tally(const Periods& periods) const;
  /// The frames that were sent, lost ones too, over the fewest that would do for the requests. So
  /// below 1 the streams fall short. Empty if nothing was promised.
  std::optional<double> sufficiency(const Period& period) const;
  std::map<Incident, std::uint64_t> incidents(Incident::Kind kind) const;
  std::string name_of(wire::MessageId id) const;
  bool is_live() const { return options.memory.has_value(); }

  const Evidence& evidence;
  const DoctorOptions& options;
  const dialect::Dialect& dialect;

  Periods all;         ///< With the one under way.
  Periods heard;       ///< Complete, with something from the vehicle.
  Periods whole;       ///< Heard, and next to no silence.
  Periods transfers;   ///< Whole, and a transfer runs.
  Periods steady;      ///< Whole, next to no transfer, and no rate was just changed.
  Periods short_ones;  ///< Steady, and the streams lastingly fall short of what was asked.

  /// The port whose stream parameters stand in for requests that were not seen.
  std::string parameter_port;
  bool is_port_certain = false;

 private:
  struct Asked {
    float hz = 0;
    Promise promise = Promise::none;
  };

  void sort_periods();
  void choose_parameter_port(const GroupMembers& groups);
  Asked asked(const Period& period, const StreamCount& count) const;

  std::set<StreamName> ever_heard_;
  std::map<StreamName, Asked> by_parameter_;
};

}  // namespace mavloom::monitor
