#include "monitor/doctor/link_history.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "monitor/message_names.hpp"

namespace mavloom::monitor {
namespace {

constexpr double enough_of_an_interval = 0.9;
// Older autopilots round a group's interval up to their loop's tick, which gives 8.3 Hz for 10.
constexpr double enough_of_a_group = 0.8;
constexpr double fewest_judged_frames = 6;

// A stream may arrive this many times as fast as its port's parameter says.
constexpr double most_overshoot = 1.3;
// A period in which fewer frames are expected says nothing of the rates.
constexpr double fewest_expected_frames = 1.5;

bool is_transfer(const Period& period) {
  // Stations poll a parameter or two all the time, so a few frames are not a transfer.
  constexpr std::uint64_t fewest_frames = 12;
  constexpr std::uint64_t fewest_bytes = 500;
  return period.transfer_frames >= fewest_frames || period.transfer_bytes >= fewest_bytes ||
         (period.transfer_frames >= 4 && period.transfer_bytes * 4 >= period.vehicle_bytes) ||
         period.awaits_log_data;
}

}  // namespace

Periods filtered(const Periods& periods, const PeriodTest& test) {
  Periods passing;
  for (const Period* period : periods) {
    if (test(*period)) passing.push_back(period);
  }
  return passing;
}

Periods without(const Periods& periods, const Periods& others) {
  return filtered(periods, [&](const Period& period) {
    return !std::ranges::binary_search(others, period.index, {}, &Period::index);
  });
}

Periods lasting(const Periods& periods, const PeriodTest& test) {
  const std::size_t shortest_run = std::clamp<std::size_t>(periods.size(), 2, 3);
  Periods passing;
  std::size_t run = 0;
  for (std::size_t i = 0; i <= periods.size(); ++i) {
    if (i < periods.size() && test(*periods[i])) {
      passing.push_back(periods[i]);
      ++run;
      continue;
    }
    if (run < shortest_run) passing.resize(passing.size() - run);
    run = 0;
  }
  return passing.size() * 4 >= periods.size() || seconds_in(passing) >= 30 ? passing : Periods{};
}

double seconds_in(const Periods& periods) {
  return static_cast<double>(periods.size()) * period_seconds;
}

bool has_radio_in(const Periods& periods) {
  return std::ranges::any_of(periods,
                             [](const Period* period) { return period->radio.has_value(); });
}

double loss_in(const Periods& periods) {
  const double lost = total(periods, &Period::lost);
  return lost > 0 ? lost / (lost + total(periods, &Period::received)) : 0;
}

std::optional<double> median(const Periods& periods,
                             const std::function<std::optional<double>(const Period&)>& reading) {
  std::vector<double> values;
  for (const Period* period : periods) {
    if (const std::optional<double> value = reading(*period)) values.push_back(*value);
  }
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

bool StreamSummary::is_judged() const {
  return expectation >= Expectation::firm && *rate.requested_hz * seconds >= fewest_judged_frames;
}

LinkHistory::LinkHistory(const Evidence& collected, const DoctorOptions& given,
                         const dialect::Dialect& definitions, const GroupMembers& groups)
    : evidence(collected), options(given), dialect(definitions) {
  sort_periods();
  for (const Period* period : heard) {
    for (const StreamCount& count : period->streams) {
      if (count.frames != 0) ever_heard_.insert(count.name);
    }
  }
  choose_parameter_port(groups);
  slow = lasting(steady, [&](const Period& period) { return sufficiency(period).value_or(1) < 1; });
}

void LinkHistory::sort_periods() {
  for (const Period& period : evidence.periods) all.push_back(&period);
  heard = filtered(all, [&](const Period& period) {
    return period.is_heard() && period.index < evidence.current;
  });
  for (std::size_t i = 0; i < heard.size(); ++i) {
    const Period& period = *heard[i];
    const auto neighbour = [&](std::size_t at, std::int64_t index) {
      return at < heard.size() && heard[at]->index == index ? heard[at] : nullptr;
    };
    const Period* before = neighbour(i - 1, period.index - 1);
    const Period* after = neighbour(i + 1, period.index + 1);
    if (before == nullptr && period.index != 0) continue;
    if (after == nullptr && period.index + 1 != evidence.current) continue;
    whole.push_back(&period);
    if (is_transfer(period)) {
      transfers.push_back(&period);
    } else if (!period.has_new_request && !period.has_restart &&
               (before == nullptr || !is_transfer(*before)) &&
               (after == nullptr || !is_transfer(*after))) {
      steady.push_back(&period);
    }
  }
}

// Nothing says which of the autopilot's ports this link is. The port whose parameters best fit the
// measured rates is chosen, as it is the least likely to show a false fault.
void LinkHistory::choose_parameter_port(const GroupMembers& groups) {
  const StreamParameters& parameters = evidence.parameters;
  if (parameters.ports.empty()) return;
  std::map<StreamName, double> achieved;
  for (const StreamSummary& each : summarize_streams(
           filtered(steady, [&](const Period& p) { return p.index > parameters.changed_in; }))) {
    if (each.expectation == Expectation::none)
      achieved[{each.rate.source, each.rate.id}] = each.rate.achieved_hz;
  }

  double least_misfit = std::numeric_limits<double>::infinity();
  std::set<std::map<std::size_t, float>> candidates;
  for (const auto& [port, rates] : parameters.ports) {
    std::map<StreamName, Asked> asks;
    double misfit = 0;
    bool is_possible = true;
    for (const auto& [group, hz] : rates) {
      for (const GroupMember& member : groups[group]) {
        const auto got = achieved.find({parameters.source, member.id});
        if (got == achieved.end()) continue;
        asks[got->first] = {hz, member.expectation};
        if (member.expectation != Expectation::firm) continue;
        // More than the port is set to means another port, or a request that we did not see.
        is_possible = is_possible && got->second <= most_overshoot * hz;
        misfit += std::abs(hz - got->second);
      }
    }
    if (!is_possible || asks.empty()) continue;
    candidates.insert(rates);
    if (misfit >= least_misfit) continue;
    least_misfit = misfit;
    parameter_port = port;
    by_parameter_ = std::move(asks);
  }
  is_port_certain = candidates.size() == 1;
}

LinkHistory::Asked LinkHistory::asked(const Period& period, const StreamCount& count) const {
  if (count.expectation != Expectation::none) return {count.requested_hz, count.expectation};
  const auto found = by_parameter_.find(count.name);
  const bool applies =
      found != by_parameter_.end() && period.index > evidence.parameters.changed_in;
  return applies ? found->second : Asked{};
}

std::optional<double> LinkHistory::sufficiency(const Period& period) const {
  const double arriving = 1 - loss_in({&period});
  double expected = 0;
  double sent = 0;
  for (const StreamCount& count : period.streams) {
    const Asked request = asked(period, count);
    if (request.expectation < Expectation::firm || !ever_heard_.contains(count.name)) continue;
    const double frames = request.hz * period_seconds;
    expected += frames * (request.expectation == Expectation::by_name ? enough_of_an_interval
                                                                      : enough_of_a_group);
    sent += std::min(count.frames / std::max(arriving, 0.01), std::ceil(frames) + 1);
  }
  return expected >= fewest_expected_frames ? std::optional(sent / expected) : std::nullopt;
}

std::vector<StreamSummary> LinkHistory::summarize_streams(const Periods& periods) const {
  struct Sum {
    double seconds = 0;
    double frames = 0;
    double bytes = 0;
    Expectation expectation = Expectation::none;
  };
  std::map<StreamName, std::map<float, Sum>> sums;  // By the rate that was asked for, or 0.
  for (const Period* period : periods) {
    for (const StreamCount& count : period->streams) {
      const Asked request = asked(*period, count);
      Sum& sum = sums[count.name][request.hz];
      sum = {sum.seconds + period_seconds, sum.frames + count.frames, sum.bytes + count.bytes,
             request.expectation};
    }
  }

  std::vector<StreamSummary> summaries;
  for (auto& [name, by_rate] : sums) {
    if (by_rate.size() > 1) by_rate.erase(0);
    auto [hz, sum] = *std::ranges::max_element(
        by_rate, {}, [](const auto& entry) { return entry.second.seconds; });
    if (hz == 0) sum = {seconds_in(periods), sum.frames, sum.bytes, Expectation::none};
    if (sum.frames == 0 && sum.expectation < Expectation::firm) continue;
    const dialect::Message* message = dialect.message(name.id);
    const double full_size = wire::v2_header_size + wire::checksum_size +
                             (message != nullptr ? message->spec.full_length : 0);
    summaries.push_back({{name.source, name.id, message_name(message, name.id),
                          hz > 0 ? std::optional<double>(hz) : std::nullopt,
                          sum.frames / sum.seconds, sum.bytes / sum.seconds},
                         sum.expectation,
                         sum.seconds,
                         sum.frames > 0 ? sum.bytes / sum.frames : full_size});
  }
  return summaries;
}

std::map<Incident, std::uint64_t> LinkHistory::incidents(Incident::Kind kind) const {
  std::map<Incident, std::uint64_t> sums;
  for (const Period* period : all) {
    for (const auto& [incident, count] : period->incidents) {
      if (incident.kind == kind) sums[incident] += count;
    }
  }
  return sums;
}

std::string LinkHistory::name_of(wire::MessageId id) const {
  return message_name(dialect.message(id), id);
}

}  // namespace mavloom::monitor
