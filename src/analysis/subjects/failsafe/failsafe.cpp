#include "analysis/subjects/failsafe/failsafe.hpp"

#include <algorithm>

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis::subjects::failsafe {
namespace {

void add_signals(FlightSignals& flight) { flight.add_logged(signals::failsafe); }

constexpr const SignalDefinition* signal_list[] = {&signals::failsafe};
constexpr const Rule* rule_list[] = {&rules::failsafe_active, &rules::autopilot_report};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
};

}  // namespace mavloom::analysis::subjects::failsafe

namespace mavloom::analysis::rules {

std::vector<const Alert*> find_all_reports(const FlightSignals& flight) {
  std::vector<const Alert*> all = flight.alerts();
  std::ranges::stable_sort(
      all, {}, [](const Alert* alert) { return std::pair(alert->time(), alert->topic); });
  return all;
}

std::vector<const Alert*> find_failsafe_reports(const FlightSignals& flight) {
  std::vector<const Alert*> all = find_all_reports(flight);
  std::erase_if(all, [](const Alert* alert) {
    const bool is_always_failsafe = alert->topic == AlertTopic::rc ||
                                    alert->topic == AlertTopic::link ||
                                    alert->topic == AlertTopic::other_failsafe;
    // The first letter is left out, because it may be a capital.
    return !is_always_failsafe && alert->text.find("ailsafe") == std::string::npos;
  });
  return all;
}

}  // namespace mavloom::analysis::rules
