#include "analysis/engine/signal_recomputer.hpp"

#include <algorithm>
#include <utility>

#include "analysis/engine/pending_flight.hpp"

namespace mavloom::analysis {
namespace {

class SignalRecomputer {
 public:
  SignalRecomputer(std::vector<SessionData> sessions, std::shared_ptr<const SessionReader> reader,
                   Subjects subjects, const Report& report)
      : sessions_(std::move(sessions)), reader_(std::move(reader)), subjects_(subjects) {
    for (const Flight& flight : report.flights) session_of_flight_.push_back(flight.session);
  }

  std::vector<Signal> signals_of(std::size_t flight) {
    const std::size_t session = session_of_flight_[flight];
    if (flights_.empty() || flights_.front().session != session) find_flights(session);
    const auto first = std::ranges::lower_bound(session_of_flight_, session);
    const PendingFlight& found =
        flights_[flight - static_cast<std::size_t>(first - session_of_flight_.begin())];
    FlightSignals signals(*found.data, found.period);
    add_signals_of_subjects(signals, subjects_);
    return signals.for_report();
  }

 private:
  void find_flights(std::size_t session) {
    flights_.clear();
    if (reader_ != nullptr) {
      sessions_.clear();
      sessions_ = reader_->read(session, session + 1);
    }
    std::vector<PendingFlight> found;
    add_flights_of(sessions_[reader_ != nullptr ? 0 : session], session, found);
    flights_ = std::move(found);
  }

  std::vector<SessionData> sessions_;  // With a reader, only the one that was needed last.
  std::shared_ptr<const SessionReader> reader_;
  Subjects subjects_;
  std::vector<std::size_t> session_of_flight_;
  std::vector<PendingFlight> flights_;  // Those of the session that was needed last.
};

}  // namespace

std::function<std::vector<Signal>(std::size_t flight)> signal_recomputer(
    std::vector<SessionData> sessions, std::shared_ptr<const SessionReader> reader,
    Subjects subjects, const Report& report) {
  return std::bind_front(
      &SignalRecomputer::signals_of,
      std::make_shared<SignalRecomputer>(std::move(sessions), std::move(reader), subjects, report));
}

}  // namespace mavloom::analysis
