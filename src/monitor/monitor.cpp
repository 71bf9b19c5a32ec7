#include "mavloom/monitor/monitor.hpp"

#include <deque>

#include "monitor/loss_tracker.hpp"
#include "monitor/radio_tracker.hpp"
#include "monitor/row_table.hpp"

namespace mavloom::monitor {
namespace {

// Differences of a link's totals, over about two seconds.
class TotalsWindow {
 public:
  void restart() { samples_.clear(); }

  void sample(const LinkTotals& totals, Instant now) {
    if (!samples_.empty() && has_fallen(samples_.back().totals, totals)) restart();
    if (samples_.empty() || now - samples_.back().time >= spacing) {
      samples_.push_back({now, totals});
    }
    while (samples_.size() > 1 && now - samples_[1].time >= length) samples_.pop_front();
  }

  void measure(const LinkTotals& totals, Instant now, Snapshot& snapshot) {
    sample(totals, now);
    const auto& [then, before] = samples_.front();
    if (now - then < shortest_measurement) return;
    const double seconds = to_seconds(now - then);
    const auto rate = [&](std::uint64_t from, std::uint64_t to) {
      return static_cast<double>(to - from) / seconds;
    };
    snapshot.rx_bytes_per_s = rate(before.rx_bytes, totals.rx_bytes);
    snapshot.parse_errors_per_s = rate(before.parse_errors, totals.parse_errors);
    if (before.tx_bytes && totals.tx_bytes) {
      snapshot.tx_bytes_per_s = rate(*before.tx_bytes, *totals.tx_bytes);
    }
  }

 private:
  // The window is just short of whole seconds, so that ticks which are a little early still span
  // whole periods of a 1 Hz stream.
  static constexpr Duration length = std::chrono::milliseconds(1900);
  static constexpr Duration spacing = std::chrono::milliseconds(50);

  struct Sample {
    Instant time;
    LinkTotals totals;
  };

  static bool has_fallen(const LinkTotals& before, const LinkTotals& after) {
    return after.rx_bytes < before.rx_bytes || after.tx_bytes < before.tx_bytes ||
           after.parse_errors < before.parse_errors;
  }

  std::deque<Sample> samples_;
};

}  // namespace

struct Monitor::State {
  State(dialect::Dialect definitions, std::size_t row_limit)
      : dialect(std::move(definitions)), rows(row_limit) {}

  dialect::Dialect dialect;
  RowTable rows;
  LossTracker loss;
  RadioTracker radio;
  TotalsWindow totals;
  std::optional<std::string> error;
};

Monitor::Monitor(dialect::Dialect dialect, std::size_t row_limit)
    : state_(std::make_unique<State>(std::move(dialect), row_limit)) {}
Monitor::Monitor(Monitor&&) noexcept = default;
Monitor& Monitor::operator=(Monitor&&) noexcept = default;
Monitor::~Monitor() = default;

void Monitor::observe(wire::Frame frame, Instant now) {
  state_->rows.observe(frame, now);
  state_->loss.observe(frame, now);
  state_->radio.observe(frame, now);
}

void Monitor::observe_unreadable(wire::Frame frame, Instant now) {
  state_->loss.observe({frame.bytes().data(), nullptr}, now);
}

void Monitor::fail(std::string cause) {
  restart();
  state_->error = std::move(cause);
}

void Monitor::restart() {
  state_->error.reset();
  state_->rows.restart();
  state_->loss.reset();
  state_->radio.restart();
  state_->totals.restart();
}

void Monitor::sample(const LinkTotals& totals, Instant now) {
  state_->totals.sample(totals, now);
  state_->loss.set_damaged_stretches(totals.parse_errors);
}

Snapshot Monitor::snapshot(const LinkTotals& totals, Instant now) {
  State& state = *state_;
  state.loss.set_damaged_stretches(totals.parse_errors);
  Snapshot snapshot(state.dialect);
  snapshot.error = state.error;
  snapshot.parse_errors = totals.parse_errors;
  snapshot.rows = state.rows.rows(state.dialect, !state.error, now);
  snapshot.row_limit = state.rows.limit();
  snapshot.frames_without_row = state.rows.frames_without_row();
  if (!state.error) {
    state.totals.measure(totals, now, snapshot);
    snapshot.loss = state.loss.sources();
    snapshot.radio = state.radio.read(now);
  }
  return snapshot;
}

}  // namespace mavloom::monitor
