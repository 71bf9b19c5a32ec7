#include "analysis/engine/build_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/engine/candidate.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {
namespace {

struct PendingFlight {
  std::size_t session = 0;
  ArmedPeriod period;
  bool had_accident = false;  // This is set when the flight is judged.
};

Flight judge_flight(const SessionData& session, PendingFlight& pending, Subjects subjects,
                    std::span<const RuleOverride> overrides) {
  const ArmedPeriod& period = pending.period;
  FlightSignals flight(session, period);
  for (const Subject* subject : subjects) {
    if (subject->add_signals != nullptr) subject->add_signals(flight);
  }
  Assessment assessment(flight, subjects, overrides);
  pending.had_accident = assessment.outcome().accident.has_value();
  Flight judged{.session = pending.session,
                .armed = period.armed,
                .watched = period.watched,
                .flew = !period.airborne.empty(),
                .start_is_seen = period.start_is_seen,
                .end_is_seen = period.end_is_seen,
                .phases = find_phases(flight, assessment.outcome()),
                .signal_list = flight.for_report(),
                .causes = find_ranked_causes(assessment, subjects)};
  judged.rules = std::move(assessment).take_results();
  return judged;
}

// The result of the first flight in the worst state. A flight that lacks a further instance may
// only have lost its records, so it keeps that instance from being clear.
RuleResult overall_result(RuleKey key, std::span<const Flight> flights) {
  using enum RuleState;
  const std::string_view id = key.rule->id;
  RuleResult unknown = blank_result(key);
  unknown.reason =
      flights.empty() ? "the log holds no flight" : "a flight does not have the signal";
  unknown.needs = "a log from arming to disarming";
  for (const RuleState state : {triggered, unassessable, clear, not_applicable}) {
    for (const Flight& flight : flights) {
      const RuleResult* result = flight.rule(id, key.instance);
      if (result == nullptr) result = flight.flew ? &unknown : nullptr;
      if (result != nullptr && result->state == state) return *result;
    }
  }
  return unknown;
}

std::vector<RuleResult> overall_results(std::span<const Flight> flights, Subjects subjects) {
  std::set<std::pair<std::string_view, int>> further_instances;
  for (const Flight& flight : flights) {
    for (const RuleResult& result : flight.rules) {
      if (result.instance != 0) further_instances.emplace(result.id, result.instance);
    }
  }
  std::vector<RuleResult> results;
  for (const Subject* subject : subjects) {
    for (const Rule* rule : subject->rule_list) {
      results.push_back(overall_result(*rule, flights));
      for (const auto& [id, instance] : further_instances) {
        if (id == rule->id) results.push_back(overall_result({*rule, instance}, flights));
      }
    }
  }
  return results;
}

}  // namespace

Result<Report> build_report(std::vector<SessionData> sessions, Subjects subjects,
                            std::span<const RuleOverride> overrides, unsigned threads) {
  std::vector<PendingFlight> pending;
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    for (ArmedPeriod& period : find_armed_periods(sessions[i]))
      pending.push_back({i, std::move(period)});
    if (pending.size() > max_flights) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("the log holds more than {} flights: cut it", max_flights));
    }
  }

  Report report;
  report.flights.resize(pending.size());
  os::for_each_index(pending.size(), threads, [&](std::size_t i) {
    report.flights[i] = judge_flight(sessions[pending[i].session], pending[i], subjects, overrides);
    for (Cause& cause : report.flights[i].causes) cause.flight = i;
  });
  for (SessionData& session : sessions) report.sessions.push_back(std::move(session.report));

  report.rules = overall_results(report.flights, subjects);
  for (const bool had_accident : {true, false}) {
    for (std::size_t i = 0; i < pending.size(); ++i) {
      if (pending[i].had_accident != had_accident) continue;
      const std::vector<Cause>& causes = report.flights[i].causes;
      report.causes.insert(report.causes.end(), causes.begin(), causes.end());
    }
  }
  return report;
}

}  // namespace mavloom::analysis
