#include "mavloom/monitor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "monitor/doctor/collector.hpp"
#include "monitor/doctor/early_thinning.hpp"
#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

constexpr std::size_t fewest_steady_periods = 2;

// The periods between two in which the vehicle is heard, unless it was off.
Periods silences_in(const Chart& chart) {
  return those(without(chart.all, chart.heard), [&](const Period& period) {
    const auto next = std::ranges::upper_bound(chart.heard, period.index, {}, &Period::index);
    return next != chart.heard.begin() && next != chart.heard.end() && !(*next)->has_restart;
  });
}

// Says what keeps the link from being called healthy, and returns whether anything does.
bool note_blind_spots(Examination& exam) {
  const Chart& chart = exam.chart;
  if (chart.heard.empty()) {
    const bool is_dead =
        total(chart.all, &Period::arrived_bytes) + total(chart.all, &Period::damaged_bytes) == 0;
    const bool is_early = chart.evidence.observed < std::chrono::seconds(2) ||
                          !those(chart.all, &Period::is_heard).empty();
    exam.doubt(is_early ? "Anything about rates: that takes about 5 s of traffic."
               : is_dead
                   ? "Anything: nothing arrived. Check the address or port, the wiring (TX to "
                     "RX) and the power."
                   : "Anything about rates: no vehicle was heard.");
    return true;
  }
  const std::int64_t quiet = chart.evidence.current - chart.heard.back()->index - 1;
  const bool is_gone = quiet >= 2 && !chart.all.back()->is_heard();
  if (is_gone) {
    exam.doubt(
        fmt::format("Why the vehicle is not heard in the last {:.0f} s: it was switched off, "
                    "or the link is lost.",
                    static_cast<double>(quiet) * period_seconds));
  }
  if (chart.steady.size() < fewest_steady_periods) {
    exam.doubt(
        "Whether the rates are met: that takes about 5 s without a transfer, a silence or a "
        "change of rate.");
    return true;
  }

  const bool knows_requests = std::ranges::any_of(chart.tally(chart.steady), &Tally::is_judged);
  const bool knows_line = exam.diagnosis.capacity_bytes_per_s.has_value();
  const bool has_radio = has_radio_in(chart.heard);
  if (!knows_requests) {
    exam.doubt(
        fmt::format("Whether the rates are those that were asked for: no request {} was seen. "
                    "Give them with --rate{}.",
                    chart.evidence.is_px4 ? "that PX4 obeys" : "for these streams",
                    chart.options.baud ? "" : ", and a serial line's rate with --baud"));
  } else if (!chart.parameter_port.empty() && !chart.is_port_certain) {
    exam.doubt(
        fmt::format("Which of the autopilot's ports this is. Rates that no request set are "
                    "compared with the {}* parameters, which fit best.",
                    chart.parameter_port));
  }
  return (is_gone && chart.is_live()) || (!knows_requests && (!knows_line || has_radio));
}

bool note_full_tables(Examination& exam) {
  if (std::ranges::none_of(exam.chart.all, &Period::was_full)) return false;
  exam.doubt(fmt::format("How some of the traffic fares: the limit is {} senders and {} streams.",
                         Collector::max_senders, Collector::max_streams));
  return true;
}

LinkHealth verdict_of(const Diagnosis& diagnosis, bool is_blind) {
  LinkHealth verdict = is_blind ? LinkHealth::unknown : LinkHealth::healthy;
  for (const Problem& finding : diagnosis.findings) {
    if (!finding.is_fault) continue;
    if (finding.cause == ProblemKind::serial_full ||
        finding.cause == ProblemKind::radio_throttling || finding.cause == ProblemKind::thinned) {
      return LinkHealth::saturated;
    }
    verdict = LinkHealth::faulty;
  }
  return verdict;
}

Diagnosis examine(const Chart& chart) {
  Examination exam(chart);
  exam.silences = silences_in(chart);
  Diagnosis& diagnosis = exam.diagnosis;
  diagnosis.observed = chart.evidence.observed;
  const Periods& typical = !chart.steady.empty()  ? chart.steady
                           : !chart.whole.empty() ? chart.whole
                                                  : chart.heard;
  for (const Tally& stream : chart.tally(chart.short_ones.empty() ? typical : chart.short_ones)) {
    diagnosis.streams.push_back(stream.rate);
  }

  for (const auto rule :
       {check_baud, check_ids, check_rate_conflict, check_radio_buffer, check_thinning,
        check_serial_line, check_signal, check_slow_streams, check_other_loss, check_transfers,
        check_no_streams, check_silent_streams, check_dialect}) {
    rule(exam);
  }

  if (!typical.empty()) diagnosis.bytes_per_s = per_second(typical, &Period::vehicle_bytes);
  Periods counted = those(chart.heard, [](const Period& p) { return !p.awaits_log_data; });
  // That a few heartbeats came does not show that nothing was lost.
  const Periods thinned = thinned_in(chart.heard);
  if (total(thinned, &Period::lost) == 0) counted = without(counted, thinned);
  if (total(counted, &Period::received) > 0 && !exam.is_confounded)
    diagnosis.loss = loss_in(counted);
  std::stable_partition(diagnosis.findings.begin(), diagnosis.findings.end(),
                        [](const Problem& finding) { return finding.is_fault; });
  const bool is_blind = note_blind_spots(exam);
  const bool is_partial = note_full_tables(exam);
  const bool is_loss_hidden = thinned.size() * 2 > chart.heard.size();
  diagnosis.verdict = verdict_of(diagnosis, is_blind || is_partial || is_loss_hidden);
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

Diagnosis Doctor::diagnose(Instant now) {
  State& state = *state_;
  const Evidence& collected = state.collector.evidence(now);
  const std::optional<Evidence> thinned = with_early_thinning(collected);
  return examine(Chart(thinned ? *thinned : collected, state.options, state.dialect, state.groups));
}

}  // namespace mavloom::monitor
