#include "analysis/subjects/battery/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/subjects/battery/battery.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis::subjects::battery {
namespace {

std::optional<Argument> doubt_of_texts(const FlightSignals& flight) {
  for (const Alert* alert : flight.alerts_about(AlertTopic::battery)) {
    if (!names_believable_voltage(*alert))
      return Argument{"No aircraft flies on the voltage that it reported", "", {alert->evidence}};
  }
  return std::nullopt;
}

}  // namespace

bool names_believable_voltage(const Alert& alert) {
  return std::ranges::none_of(base::split(alert.text, ' '), [](std::string_view word) {
    return word.ends_with('V') &&
           base::parse_number(word.substr(0, word.size() - 1)).value_or(min_pack_v) < min_pack_v;
  });
}

double low_voltage_set_for(const SessionData& session, int pack) {
  if (pack > 0) return session.parameter({fmt::format("BATT{}_LOW_VOLT", pack + 1)});
  return session.parameter({"BATT_LOW_VOLT", "FS_BATT_VOLTAGE", "LOW_VOLT"});
}

bool is_for_another_pack(double limit_v, double fullest_v) {
  constexpr double max_limit_over_fullest = 1.1;
  return limit_v > max_limit_over_fullest * fullest_v;
}

bool rises_under_load(const FlightSignals& flight, int pack) {
  constexpr double min_factor = 1.005;
  const Points voltages = flight.logged({signals::battery_voltage, pack});
  const Span aloft = flight.period.aloft();
  const double middle = (aloft.begin + aloft.end) / 2;
  const double early = mean_in(voltages, {aloft.begin, middle});
  return early > highest_of(within(voltages, {-forever, aloft.begin})) &&
         mean_in(voltages, {middle, aloft.end}) > min_factor * early;
}

std::optional<Argument> doubt_of_monitor(const FlightSignals& flight) {
  const TimeSeries* series = flight.session.find(signals::battery_voltage);
  const Points voltages = flight.logged(signals::battery_voltage);
  const double fullest = highest_of(voltages);
  if (!is_known(fullest)) return doubt_of_texts(flight);
  const double limit = low_voltage_set_for(flight.session, 0);
  const bool is_reported = !flight.alerts_about(AlertTopic::battery).empty();
  std::string text;
  if (fullest < min_pack_v) {
    text = fmt::format("It reads at most {:.2f} V, on which no aircraft flies", fullest);
  } else if (is_reported && is_for_another_pack(limit, fullest)) {
    text =
        fmt::format("It reads at most {:.1f} V, but is set to be low at {:.1f} V", fullest, limit);
  } else if (rises_under_load(flight, 0)) {
    text = fmt::format("Its reading rises under load, to {:.1f} V", fullest);
  } else {
    return std::nullopt;
  }
  const auto highest = first_where(voltages, [&](double value) { return value == fullest; });
  return Argument{text, "", series->source->quote(voltages[highest->index])};
}

}  // namespace mavloom::analysis::subjects::battery
