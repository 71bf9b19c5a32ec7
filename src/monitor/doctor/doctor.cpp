// The doctor works in three stages. `Collector` turns the traffic into `Evidence`, a series of 2 s
// periods. `LinkHistory` sorts those into kinds, such as steady, slow or in a transfer. The rules
// then run in a fixed order, each removing the periods that it explains. A link is called healthy
// only if no rule found a fault and enough was measured to have found one.

#include "mavloom/monitor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "monitor/doctor/collector.hpp"
#include "monitor/doctor/early_thinning.hpp"
#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

constexpr std::size_t fewest_steady_periods = 2;

// The silent periods between two in which the vehicle is heard, unless it restarted after them.
Periods silences_in(const LinkHistory& history) {
  return filtered(without(history.all, history.heard), [&](const Period& period) {
    const auto next = std::ranges::upper_bound(history.heard, period.index, {}, &Period::index);
    return next != history.heard.begin() && next != history.heard.end() && !(*next)->has_restart;
  });
}

// A vehicle that is silent for this long has gone, and is not merely between two frames.
constexpr Duration least_absence = 2 * period_length;

std::string absence_text(Duration silence) {
  return fmt::format(
      "Why the vehicle is not heard in the last {:.0f} s: it was switched off, or the link is "
      "lost.",
      to_seconds(silence));
}

std::string advice_without_requests(const DoctorOptions& options) {
  const OptionNames& names = options.option_names;
  if (names.rate.empty()) return "Have a station ask for them while the doctor watches.";
  const bool lacks_baud = !options.baud && !names.baud.empty();
  return fmt::format("Give them with {}{}.", names.rate,
                     lacks_baud ? ", and a serial line's rate with " + names.baud : "");
}

// Lists what could not be judged, and returns whether that keeps the link from being called
// healthy.
bool note_unjudged(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const Duration silence = history.evidence.silence.value_or(Duration::zero());
  if (history.heard.empty() && silence >= least_absence) {
    builder.add_cannot_tell(absence_text(silence));
    return true;
  }
  if (history.heard.empty()) {
    const bool is_dead =
        total(history.all, &Period::arrived_bytes) + total(history.all, &Period::damaged_bytes) ==
        0;
    const bool is_early = history.evidence.observed < std::chrono::seconds(2) ||
                          !filtered(history.all, &Period::is_heard).empty();
    builder.add_cannot_tell(
        is_early  ? "Anything about rates: that takes about 5 s of traffic."
        : is_dead ? "Anything: nothing arrived. Check the address or port, the wiring (TX to "
                    "RX) and the power."
                  : "Anything about rates: no vehicle was heard.");
    return true;
  }
  const std::int64_t quiet = history.evidence.current - history.heard.back()->index - 1;
  const bool is_gone = quiet >= 2 && silence >= least_absence;
  if (is_gone) builder.add_cannot_tell(absence_text(silence));
  if (history.steady.size() < fewest_steady_periods) {
    builder.add_cannot_tell(
        "Whether the rates are met: that takes about 5 s without a transfer, a silence or a "
        "change of rate.");
    return true;
  }

  const bool knows_requests =
      std::ranges::any_of(history.summarize_streams(history.steady), &StreamSummary::is_judged);
  const bool knows_line = builder.diagnosis.capacity_bytes_per_s.has_value();
  const bool has_radio = has_radio_in(history.heard);
  if (!knows_requests) {
    builder.add_cannot_tell(
        fmt::format("Whether the rates are those that were asked for: no request {} was seen. {}",
                    history.evidence.is_px4 ? "that PX4 obeys" : "for these streams",
                    advice_without_requests(history.options)));
  } else if (!history.parameter_port.empty() && !history.is_port_certain) {
    builder.add_cannot_tell(
        fmt::format("Which of the autopilot's ports this is. Rates that no request set are "
                    "compared with the {}* parameters, which fit best.",
                    history.parameter_port));
  }
  return (is_gone && history.is_live()) || (!knows_requests && (!knows_line || has_radio));
}

bool note_full_tables(DiagnosisBuilder& builder) {
  if (std::ranges::none_of(builder.history.all, &Period::was_full)) return false;
  builder.add_cannot_tell(
      fmt::format("How some of the traffic fares: the limit is {} senders and {} streams.",
                  Collector::max_senders, Collector::max_streams));
  return true;
}

LinkHealth verdict_of(const Diagnosis& diagnosis, bool is_unjudged) {
  LinkHealth verdict = is_unjudged ? LinkHealth::unknown : LinkHealth::healthy;
  for (const Problem& problem : diagnosis.findings) {
    if (!problem.is_fault) continue;
    if (problem.cause == ProblemKind::serial_full ||
        problem.cause == ProblemKind::radio_throttling || problem.cause == ProblemKind::thinned) {
      return LinkHealth::saturated;
    }
    verdict = LinkHealth::faulty;
  }
  return verdict;
}

// The share of the time that the periods in which a sparse sender is heard make up. Its rates are
// measured in those, and would be too high without this.
double heard_share(const Periods& heard) {
  if (heard.size() < 2) return 1;
  return static_cast<double>(heard.size() - 1) /
         static_cast<double>(heard.back()->index - heard.front()->index);
}

void measure_rates(const LinkHistory& history, const Periods& periods, double share,
                   Diagnosis& diagnosis) {
  for (const StreamSummary& stream : history.summarize_streams(periods)) {
    MeasuredStream& rate = diagnosis.streams.emplace_back(stream.rate);
    rate.achieved_hz *= share;
    rate.bytes_per_s *= share;
  }
}

// Such a link is silent between its reports by design, so the rules about rates and loss do not
// fit.
Diagnosis describe_high_latency_link(const LinkHistory& history) {
  DiagnosisBuilder builder(history);
  Diagnosis& diagnosis = builder.diagnosis;
  diagnosis.observed = history.evidence.observed;
  for (const auto rule : {check_baud, check_ids, check_dialect}) rule(builder);
  // A rate takes two reports.
  if (history.heard.size() >= 2) {
    const double share = heard_share(history.heard);
    measure_rates(history, history.heard, share, diagnosis);
    diagnosis.bytes_per_s = share * per_second(history.heard, &Period::vehicle_bytes);
    if (total(history.heard, &Period::received) > 0) diagnosis.loss = loss_in(history.heard);
  }
  builder.add_cannot_tell(
      "Whether the link is healthy: it is a high-latency one, which carries a report now and then, "
      "and no heartbeat or streams.");
  diagnosis.verdict = verdict_of(diagnosis, true);
  return std::move(diagnosis);
}

Diagnosis apply_rules(const LinkHistory& history) {
  const autopilot::HighLatencyDetector& latency = history.evidence.latency;
  if (latency.is_high_latency() && !latency.has_had_regular_heartbeats())
    return describe_high_latency_link(history);
  DiagnosisBuilder builder(history);
  builder.silences = silences_in(history);
  Diagnosis& diagnosis = builder.diagnosis;
  diagnosis.observed = history.evidence.observed;
  const Periods& typical = !history.steady.empty()  ? history.steady
                           : !history.whole.empty() ? history.whole
                                                    : history.heard;
  const double share = history.whole.empty() ? heard_share(history.heard) : 1;
  measure_rates(history, history.slow.empty() ? typical : history.slow, share, diagnosis);

  for (const auto rule :
       {check_baud, check_ids, check_rate_conflict, check_radio_buffer, check_thinning,
        check_serial_line, check_signal, check_slow_streams, check_other_loss, check_transfers,
        check_no_streams, check_silent_streams, check_dialect}) {
    rule(builder);
  }

  if (!typical.empty()) diagnosis.bytes_per_s = share * per_second(typical, &Period::vehicle_bytes);
  Periods counted = filtered(history.heard, [](const Period& p) { return !p.awaits_log_data; });
  // Thinned periods without a missed heartbeat are left out, as a few heartbeats cannot show that
  // nothing was lost.
  const Periods thinned = thinned_in(history.heard);
  if (total(thinned, &Period::lost) == 0) counted = without(counted, thinned);
  if (total(counted, &Period::received) > 0 && !builder.is_confounded)
    diagnosis.loss = loss_in(counted);
  std::stable_partition(diagnosis.findings.begin(), diagnosis.findings.end(),
                        [](const Problem& problem) { return problem.is_fault; });
  const bool is_unjudged = note_unjudged(builder);
  const bool is_partial = note_full_tables(builder);
  const bool is_loss_hidden = thinned.size() * 2 > history.heard.size();
  diagnosis.verdict = verdict_of(diagnosis, is_unjudged || is_partial || is_loss_hidden);
  return std::move(diagnosis);
}

}  // namespace

struct Doctor::State {
  dialect::Dialect dialect;
  DoctorOptions options;
  GroupMembers groups = group_members(dialect);
  Collector collector{dialect, options};
};

Doctor::Doctor(dialect::Dialect dialect, DoctorOptions options)
    : state_(new State{std::move(dialect), std::move(options)}) {}
Doctor::Doctor(Doctor&&) noexcept = default;
Doctor& Doctor::operator=(Doctor&&) noexcept = default;
Doctor::~Doctor() = default;

void Doctor::observe(wire::Frame frame, Instant now) {
  state_->collector.observe(frame, true, now);
}

void Doctor::observe_sent(wire::Frame frame, Instant now) {
  state_->collector.observe(frame, false, now);
}

void Doctor::observe_damage(std::uint64_t bytes, std::uint64_t stretches, Instant now) {
  state_->collector.observe_damage(bytes, stretches, now);
}

void Doctor::observe_other_dialect(wire::Frame frame, Instant now) {
  state_->collector.observe_other_dialect(frame, now);
}

void Doctor::observe_earlier_traffic(Instant time) {
  state_->collector.observe_earlier_traffic(time);
}

Diagnosis Doctor::diagnose(Instant now) {
  State& state = *state_;
  const Evidence& collected = state.collector.evidence(now);
  const std::optional<Evidence> thinned = with_early_thinning(collected);
  return apply_rules(
      LinkHistory(thinned ? *thinned : collected, state.options, state.dialect, state.groups));
}

}  // namespace mavloom::monitor
