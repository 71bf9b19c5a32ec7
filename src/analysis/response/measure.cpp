#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "analysis/math/series.hpp"
#include "analysis/response/bare_report.hpp"
#include "analysis/response/judgement.hpp"
#include "analysis/response/loops.hpp"
#include "analysis/response/segments.hpp"
#include "analysis/response/usable_time.hpp"
#include "mavloom/analysis/response.hpp"

// A loop's way: `loops` names its fields and gains, `usable_time` finds when it flew with each set
// of gains, `segments` puts the moving parts on a grid, `step_fit` fits them, and `judgement` says
// whether the result may be shown.

namespace mavloom::analysis {
namespace response {
namespace {

struct ChosenSource {
  const LoopSource* source = nullptr;
  LoopSamples samples;
};

bool find_intervals(LoopSamples& samples, std::span<const Span> spans) {
  const auto target = fastest_interval(samples.target, spans);
  const auto measured = fastest_interval(samples.measured, spans);
  if (!target || !measured) return false;
  samples.target_interval_s = *target;
  samples.measured_interval_s = *measured;
  return true;
}

// Takes the best source that the log has, unless a later one is much faster.
std::optional<ChosenSource> choose_source(const LoopDefinition& loop,
                                          std::span<const ResponseRecords> records,
                                          std::span<const Span> spans) {
  constexpr double much_faster = 1.5;
  std::optional<ChosenSource> chosen;
  for (const LoopSource& source : loop.sources) {
    for (const ResponseRecords& each : records) {
      LoopSamples samples{.measured = read_samples(each, source.measured, source.degrees_per_unit)};
      if (samples.measured.times.empty()) continue;
      samples.target = read_samples(each, source.target, source.degrees_per_unit);
      if (!find_intervals(samples, spans)) continue;
      if (!chosen || samples.interval_s() * much_faster < chosen->samples.interval_s())
        chosen = {&source, std::move(samples)};
    }
  }
  return chosen;
}

// Measures one loop of one session, once for each set of gains.
class LoopMeasurement {
 public:
  LoopMeasurement(const Report& report, std::size_t session, const LoopDefinition& loop,
                  RateResponses& results)
      : report_(report), session_(session), loop_(loop), results_(results) {}

  void run(std::span<const std::size_t> flights, std::span<const ResponseRecords> records,
           Span wanted) {
    const SessionReport& session = report_.sessions[session_];
    const std::vector<Span> controlled =
        overlap_of({&wanted, 1}, time_under_rate_control(session, loop_.actuators, records));
    std::vector<Span> usable;
    for (const std::size_t flight : flights) {
      const std::vector<Span> spans =
          overlap_of(sound_time_in_air(report_.flights[flight], loop_.actuators), controlled);
      for (const Span& span : spans) append_merged(usable, span);
      if (!spans.empty()) flights_.push_back(flight);
    }

    const bool is_long = total_length(usable) >= min_flown_s();
    chosen_ = choose_source(loop_, records, is_long ? usable : std::vector{session.span});
    std::vector<GainSetting> settings = split_by_gains(session, loop_, usable);
    const GainSetting whole{settings.size() == 1 ? settings[0].gains : std::vector<LoopGain>(),
                            usable};
    if (auto refusal = refusal_of_log(total_length(usable))) return refuse(whole, *refusal);

    std::erase_if(settings, [&](const GainSetting& each) {
      return total_length(each.spans) < min_flown_s();
    });
    if (settings.empty()) {
      refuse(whole, {ResponseObstacle::not_flown,
                     fmt::format("No set of gains was kept for {:.0f} s.", min_flown_s())});
    }
    for (const GainSetting& setting : settings) measure(setting);
  }

 private:
  // What is fitted must follow the time of one response, and a little more for the noise.
  double min_flown_s() const { return min_moving_s + loop_.needs.horizon_s + 1; }

  std::optional<Refusal> refusal_of_rate() const {
    const double sample_hz = 1 / chosen_->samples.interval_s();
    if (sample_hz >= loop_.needs.min_sample_hz) return std::nullopt;
    return Refusal{ResponseObstacle::too_slow,
                   fmt::format("The target and rate are logged at {:.3g} Hz, and at least {} Hz "
                               "are needed.",
                               sample_hz, loop_.needs.min_sample_hz)};
  }

  // What to log comes first, since it has to be set before the next flight.
  std::optional<Refusal> refusal_of_log(double flown_s) const {
    if (!chosen_) {
      return Refusal{ResponseObstacle::not_logged,
                     "The log does not hold the rates together with their targets."};
    }
    if (auto refusal = refusal_of_rate()) return refusal;
    if (flown_s >= min_flown_s()) return std::nullopt;
    if (flown_s == 0) {
      return Refusal{ResponseObstacle::not_flown,
                     "The log shows no time under rate control, clear of takeoff, landing and any "
                     "loss of control."};
    }
    return Refusal{ResponseObstacle::not_flown,
                   fmt::format("Only {:.0f} s were under rate control, clear of takeoff, landing "
                               "and any loss of control.",
                               std::floor(flown_s))};
  }

  // Each gap costs the time of one response, which must precede whatever is fitted.
  static std::optional<Refusal> refusal_of_gaps(const Segments& segments, double flown_s) {
    if (segments.unbroken_s >= min_moving_s) return std::nullopt;
    return Refusal{ResponseObstacle::gaps,
                   fmt::format("Missing records, slower logging and changes of mode leave only "
                               "{:.0f} s of {:.0f} s unbroken.",
                               segments.unbroken_s, flown_s)};
  }

  // A target that was logged after its filter hides that part of the loop. Linear filters commute,
  // so passing the rate through the same filter puts it back.
  LoopSamples samples_under(const GainSetting& setting) const {
    LoopSamples samples = chosen_->samples;
    const std::optional<double> cutoff_hz = target_cutoff_hz(setting.gains);
    if (chosen_->source->is_target_filtered && cutoff_hz)
      samples.measured = low_passed(std::move(samples.measured), *cutoff_hz);
    return samples;
  }

  void measure(const GainSetting& setting) {
    // The log's rate may have been another while these gains were flown.
    if (!find_intervals(chosen_->samples, setting.spans)) {
      return refuse(setting, {ResponseObstacle::not_logged,
                              "The log does not hold the rates while these gains were flown."});
    }
    if (auto refusal = refusal_of_rate()) return refuse(setting, *refusal);
    const LoopSamples samples = samples_under(setting);
    const Segments segments = moving_segments(
        samples, setting.spans, grid_for(samples.interval_s(), loop_.needs.horizon_s));
    if (auto refusal = refusal_of_gaps(segments, total_length(setting.spans)))
      return refuse(setting, *refusal);
    auto response = judge_response(segments, loop_);
    if (!response) return refuse(setting, response.error());
    response->loop = flown_loop(setting);
    add_caveats(*response);
    results_.axes.push_back(std::move(*response));
  }

  void add_caveats(StepResponse& response) const {
    const LoopSource& source = *chosen_->source;
    if (source.best_trust < response.trust) response.advice = loop_.how_to_log;
    if (source.best_trust != Trust::good)
      add_check(response, {"source", source.best_trust, std::string(source.caveat)});
    if (source.is_target_filtered && !target_cutoff_hz(response.loop.gains)) {
      if (response.trust > Trust::poor) response.advice = "Use the whole log, with its parameters.";
      add_check(response, {"source", Trust::poor,
                           "The target was logged after a filter (FLTT) that the log does not "
                           "give, so the loop may look faster and overshoot more than it does."});
    }
    const auto is_in_doubt = [&](std::size_t i) { return is_flight_in_doubt(report_.flights[i]); };
    if (std::ranges::none_of(response.loop.flights, is_in_doubt)) return;
    if (response.trust == Trust::good) response.advice = "Log the height and the throttle too.";
    add_check(response, {"airborne", Trust::fair,
                         "The log does not show when the vehicle was off the ground."});
  }

  FlownLoop flown_loop(const GainSetting& setting) const {
    FlownLoop flown{.axis = loop_.axis,
                    .actuators = loop_.actuators,
                    .session = session_,
                    .spans = setting.spans,
                    .gains = setting.gains};
    std::ranges::copy_if(flights_, std::back_inserter(flown.flights), [&](std::size_t flight) {
      return !overlap_of({&report_.flights[flight].armed, 1}, setting.spans).empty();
    });
    if (!chosen_) return flown;
    flown.target = chosen_->source->target.expression();
    flown.measured = chosen_->source->measured.expression();
    flown.degrees_per_unit = chosen_->source->degrees_per_unit;
    flown.sample_hz = 1 / chosen_->samples.interval_s();
    return flown;
  }

  void refuse(const GainSetting& setting, const Refusal& refusal) {
    results_.refused.push_back({flown_loop(setting), refusal.obstacle, refusal.reason,
                                advice_against(refusal.obstacle, loop_)});
  }

  const Report& report_;
  std::size_t session_;
  const LoopDefinition& loop_;
  RateResponses& results_;
  std::vector<std::size_t> flights_;
  std::optional<ChosenSource> chosen_;
};

Result<> check_query(const Report& report, const ResponseQuery& query) {
  if (query.span && !(query.span->begin < query.span->end))
    return fail(ErrorCode::invalid_argument, "the time must end after it begins");
  if (query.flight && *query.flight >= report.flights.size()) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("there is no such flight: the log has {}", report.flights.size()));
  }
  return {};
}

std::vector<std::size_t> flights_of(const Report& report, std::size_t session,
                                    const ResponseQuery& query) {
  std::vector<std::size_t> flights;
  for (std::size_t i = 0; i < report.flights.size(); ++i) {
    if (report.flights[i].session == session && query.flight.value_or(i) == i) flights.push_back(i);
  }
  return flights;
}

void measure_session(const Report& report, std::size_t session,
                     std::span<const ResponseRecords> records, const ResponseQuery& query,
                     RateResponses& results) {
  const std::vector<std::size_t> flights = flights_of(report, session, query);
  for (const LoopDefinition& loop : loops_of(report.sessions[session])) {
    LoopMeasurement(report, session, loop, results)
        .run(flights, records, query.span.value_or(Span{-forever, forever}));
  }
}

// Sessions without a flight are passed over, but for the first if there is no other.
std::set<std::size_t> sessions_to_measure(const Report& report, const ResponseQuery& query) {
  if (query.flight) return {report.flights[*query.flight].session};
  std::set<std::size_t> sessions;
  for (const Flight& flight : report.flights) {
    if (flight.flew || is_flight_in_doubt(flight)) sessions.insert(flight.session);
  }
  if (sessions.empty()) sessions.insert(report.flights.empty() ? 0 : report.flights[0].session);
  return sessions;
}

log::TableQuery fields_to_read(const Report& report, const std::set<std::size_t>& sessions) {
  const auto name = [](const FieldName& each) { return each.message + "." + each.field; };
  std::set<std::string> names = {name(rate_control_flag())};
  for (const std::size_t session : sessions) {
    for (const LoopDefinition& loop : loops_of(report.sessions[session])) {
      for (const LoopSource& source : loop.sources)
        names.insert({name(source.target), name(source.measured)});
    }
  }
  return {.names = {names.begin(), names.end()}, .only_sound = true};
}

}  // namespace
}  // namespace response

Result<RateResponses> measure_responses(const Report& report, std::size_t session,
                                        std::span<const ResponseRecords> records,
                                        const ResponseQuery& query) {
  if (session >= report.sessions.size())
    return fail(ErrorCode::invalid_argument, "there is no such session");
  if (query.flight && *query.flight < report.flights.size() &&
      report.flights[*query.flight].session != session)
    return fail(ErrorCode::invalid_argument, "that flight is of another session");
  return response::check_query(report, query).map([&] {
    RateResponses results;
    response::measure_session(report, session, records, query, results);
    return results;
  });
}

Result<RateResponses> measure_responses(const Input& log, const ResponseQuery& query,
                                        const Options& options) {
  Result<Report> report = analyze(log, options);
  if (!report) return fail(report.error());
  if (report->sessions.empty()) {
    if (const Result<> added = response::add_bare_flights(log.reader, *report); !added)
      return fail(added.error());
  }
  if (const Result<> valid = response::check_query(*report, query); !valid)
    return fail(valid.error());

  const std::set<std::size_t> sessions = response::sessions_to_measure(*report, query);
  const auto tables =
      log::read_compact_tables(log.reader, response::fields_to_read(*report, sessions));
  if (!tables) return fail(tables.error());
  RateResponses results;
  for (const std::size_t session : sessions) {
    const ResponseRecords records{&report->sessions[session].logged, *tables};
    response::measure_session(*report, session, {&records, 1}, query, results);
  }
  return results;
}

}  // namespace mavloom::analysis
