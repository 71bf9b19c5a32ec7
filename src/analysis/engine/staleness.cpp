#include "analysis/engine/staleness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/flight/signals.hpp"

namespace mavloom::analysis {
namespace {

class StalenessMeter {
 public:
  StalenessMeter(Points readings, const MotionWitness& witness)
      : readings_(std::move(readings)),
        witness_(witness.points, 1),
        min_change_(witness.min_change) {}

  double operator()(const Reading& clock) {
    // While nothing at all is logged, the sensor is no more silent than the rest.
    constexpr double max_tick_s = 0.5;
    constexpr std::size_t min_repeats = 4;
    constexpr double min_liveliness = 0.5;
    silent_s_ += std::min(clock.time - std::exchange(last_tick_, clock.time), max_tick_s);
    for (; next_ < readings_.size() && readings_.time(next_) <= clock.time; ++next_) take(next_);
    if (const double silent = silent_s_ - 2 * usual_interval_s_; silent > max_staleness_s / 2)
      return silent;
    if (repeats_ == 0 || liveliness_ < min_liveliness / 2) return 0;
    const double frozen = readings_.time(next_ - 1) - changed_at_;
    const double witnessed = witness_.at(clock.time);
    lowest_ = std::fmin(lowest_, witnessed);
    highest_ = std::fmax(highest_, witnessed);
    const bool is_shown = repeats_ >= min_repeats && liveliness_ >= min_liveliness &&
                          highest_ - lowest_ >= min_change_;
    return is_shown || frozen < max_staleness_s ? frozen : unknown_value;
  }

 private:
  void take(std::size_t index) {
    constexpr double weight = 0.1;  // The means below reach back about ten readings.
    if (index > 0)
      usual_interval_s_ += weight * (std::min(silent_s_, max_staleness_s) - usual_interval_s_);
    silent_s_ = 0;
    if (index > 0 && readings_.value(index) == readings_.value(index - 1)) {
      ++repeats_;
      return;
    }
    liveliness_ += weight * (1 / static_cast<double>(repeats_ + 1) - liveliness_);
    repeats_ = 0;
    changed_at_ = readings_.time(index);
    lowest_ = highest_ = unknown_value;
  }

  Points readings_;
  NearestSample witness_;
  double min_change_;
  std::size_t next_ = 0;
  std::size_t repeats_ = 0;
  double last_tick_ = -forever;
  double silent_s_ = 0;
  double usual_interval_s_ = 0;
  double liveliness_ = 0;  // The share of its readings that were new.
  double changed_at_ = 0;
  double lowest_ = unknown_value;  // This and the next are the witness's, since the last change.
  double highest_ = unknown_value;
};

// A station may stop asking for a message, so in a tlog only the sensor's own records keep time.
const TimeSeries* clock_for(const FlightSignals& flight, const TimeSeries& sensor) {
  for (const TimeSeries* other : flight.inputs({signals::roll, signals::height})) {
    if (!sensor.source->is_received && other->source->origin.file == sensor.source->origin.file)
      return other;
  }
  return &sensor;
}

}  // namespace

FlightSignal* add_staleness(FlightSignals& flight, SignalKey key, const TimeSeries* sensor,
                            const MotionWitness& witness) {
  if (sensor == nullptr) return nullptr;
  const Points readings = within(sensor->points, flight.window);
  if (readings.empty()) return nullptr;
  FlightSignal* signal =
      flight.derive_slow(key, clock_for(flight, *sensor), StalenessMeter(readings, witness));
  signal->inputs = {sensor};
  return signal;
}

bool add_stale_sign(const Assessment& assessment, const Rule& rule, CauseBuilder& builder) {
  const RuleEvaluation& evaluation = assessment.of(rule);
  for (const Excursion& each : evaluation.excursions) {
    const TimeSeries& sensor = *evaluation.signal->inputs.front();
    const std::size_t before = count_before(sensor.points, each.span.begin + time_rounding_s);
    if (before == 0) continue;
    std::size_t last = before - 1;
    const bool is_silent = sensor.points.time(last) < each.span.begin - max_staleness_s / 2;
    while (!is_silent && last > 0 && sensor.points.value(last - 1) == sensor.points.value(last))
      --last;
    const Span span{sensor.points.time(last), each.span.end};
    if (span.begin < assessment.flight.period.aloft().begin || !builder.counts(each.span)) continue;
    std::vector<Evidence> evidence = sensor.quote(last);
    for (Evidence& more : evaluation.signal->quote(each.worst)) evidence.push_back(std::move(more));
    const std::string text =
        fmt::format("It {} from {:.1f} s to {:.1f} s, while the log goes on",
                    is_silent ? "was silent" : "repeated one reading", span.begin, span.end);
    builder.add(span, 0, true, argument_for(rule, text, std::move(evidence)));
    return true;
  }
  return false;
}

}  // namespace mavloom::analysis
