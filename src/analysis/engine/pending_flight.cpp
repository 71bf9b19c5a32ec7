#include "analysis/engine/pending_flight.hpp"

#include <algorithm>
#include <utility>

namespace mavloom::analysis {

// A flight that only the joined log has is judged from that log alone.
void add_flights_of(const SessionData& session, std::size_t index,
                    std::vector<PendingFlight>& all) {
  const auto first = std::ssize(all);
  for (ArmedPeriod& period : find_armed_periods(session))
    all.push_back({index, &session, std::move(period)});
  if (session.joined == nullptr) return;
  for (ArmedPeriod& period : find_armed_periods(*session.joined)) {
    const auto same = std::find_if(all.begin() + first, all.end(), [&](const PendingFlight& each) {
      return each.period.armed.begin < period.armed.end &&
             period.armed.begin < each.period.armed.end;
    });
    if (same == all.end()) {
      all.push_back({index, session.joined.get(), std::move(period)});
    } else if (!same->joined_period ||
               period.aloft().length() > same->joined_period->aloft().length()) {
      same->joined_period = std::move(period);
    }
  }
  std::ranges::stable_sort(all.begin() + first, all.end(), {},
                           [](const PendingFlight& each) { return each.period.armed.begin; });
}

void add_signals_of_subjects(FlightSignals& flight, Subjects subjects) {
  for (const Subject* subject : subjects) {
    if (subject->add_signals != nullptr) subject->add_signals(flight);
  }
}

}  // namespace mavloom::analysis
