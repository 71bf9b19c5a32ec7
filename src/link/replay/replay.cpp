#include "link/replay/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "link/replay/ground_filter.hpp"
#include "mavloom/log/tlog_frames.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;

// A replay sends no more than this in one turn of the loop, so that other links get their turn.
constexpr int scanned_per_turn = 4096;
constexpr int played_per_turn = 64;

constexpr Duration congestion_pause = 1ms;
// How long the outputs get to connect before the first frame.
constexpr Duration start_patience = 3s;
// The reader holds minutes of a log in memory, so the file is checked for a change this often.
constexpr Duration change_probe_interval = 250ms;

/// Turns timestamps that may jitter, step or be damaged into a time that only goes forward.
class LogClock {
 public:
  /// Seconds since the first stamp.
  double advance(WallTime stamp) {
    const auto micros = static_cast<double>(stamp.time_since_epoch().count());
    const double gap = (micros - latest_.value_or(micros)) / 1e6;
    if (gap < 0 && gap > -max_jitter) return elapsed_;
    latest_ = micros;
    return elapsed_ += gap > max_gap ? shortened_gap : std::max(gap, 0.0);
  }

 private:
  static constexpr double max_jitter = 2;
  static constexpr double max_gap = 60;
  static constexpr double shortened_gap = 1;

  std::optional<double> latest_;
  double elapsed_ = 0;
};

class Replay final : public Transport, private Peer {
 public:
  Replay(Loop& loop, TransportConfig config, std::shared_ptr<log::ByteSource> file,
         const wire::MessageTable& messages, TransportListener& listener)
      : loop_(loop),
        config_(std::move(config)),
        file_(std::move(file)),
        messages_(messages),
        listener_(listener),
        scanner_(*file_, messages),
        timer_(loop.make_timer([this] { start_ ? play() : scan(); })) {
    timer_->set(loop.now());
  }

 private:
  std::string address() const override { return config_.address; }
  bool send(wire::Bytes /*frame*/) override { return true; }

  void scan() {
    timer_->set(loop_.now());
    for (int i = 0; i < scanned_per_turn; ++i) {
      const auto entry = config_.replay_ground ? std::nullopt : scanner_.next();
      if (!entry) return start();
      if (entry->frame) filter_.learn(*entry->frame);
    }
  }

  void start() {
    // A filter that has not seen the whole log might let a station's commands through.
    if (const Result<> same = probe(); !same) return finish(same);
    if (listener_.is_congested() && loop_.now() < opened_ + start_patience) {
      return timer_->set(loop_.now() + congestion_pause);
    }
    scanner_ = log::TlogFrames(*file_, messages_);
    start_ = loop_.now();
    listener_.on_state(State::up, "");
    hearer_ = listener_.on_peer(*this);
  }

  void play() {
    const Instant now = loop_.now();
    if (now >= next_probe_) {
      next_probe_ = now + change_probe_interval;
      if (const Result<> same = probe(); !same) return finish(same);
    }
    for (int i = 0; i < played_per_turn; ++i) {
      if (!config_.speed && listener_.is_congested()) return timer_->set(now + congestion_pause);
      if (!pending_ && !read_entry()) {
        if (i == 0) return finish(file_->check());
        break;  // The outputs get a turn in which to write the last frames.
      }
      if (!pending_) continue;
      if (due_ > now) return timer_->set(due_);
      ++played_;
      const wire::Bytes frame = std::exchange(pending_, std::nullopt)->bytes();
      if (hearer_ != nullptr) hearer_->on_bytes(frame, true);
    }
    timer_->set(now);
  }

  /// Returns false at the end of the log.
  bool read_entry() {
    const auto entry = scanner_.next();
    if (!entry) return false;
    if (!entry->frame) {
      damaged_bytes_ += entry->length;
      return true;
    }
    constexpr double century = 100 * 365 * 86400.0;
    const double elapsed = clock_.advance(entry->time);
    due_ = *start_ + from_seconds(config_.speed ? std::min(elapsed / *config_.speed, century) : 0);
    if (config_.replay_ground || !filter_.withholds(*entry->frame)) {
      pending_ = entry->frame;
    } else {
      ++withheld_;
    }
    return true;
  }

  /// Reads one byte, which fails if the file has changed. `check` would read all of a growing log.
  Result<> probe() {
    std::array<std::uint8_t, 1> first{};
    return file_->read(0, first);
  }

  void finish(const Result<>& outcome) {
    timer_->set(never);
    if (!outcome) listener_.on_state(State::down, outcome.error().message);
    const bool is_whole =
        outcome && (file_->packing() == nullptr || !file_->packing()->is_cut_short);
    listener_.on_state(
        State::finished,
        fmt::format("{}{} frames replayed, {} withheld, {} damaged bytes skipped",
                    is_whole ? "" : "cut short after ", played_, withheld_, damaged_bytes_));
  }

  Loop& loop_;
  TransportConfig config_;
  std::shared_ptr<log::ByteSource> file_;
  const wire::MessageTable& messages_;
  TransportListener& listener_;
  PeerListener* hearer_ = nullptr;
  log::TlogFrames scanner_;
  GroundFilter filter_;
  LogClock clock_;
  Instant opened_ = loop_.now();
  std::optional<Instant> start_;
  std::optional<wire::Frame> pending_;
  Instant due_;
  Instant next_probe_ = opened_;
  std::uint64_t played_ = 0;
  std::uint64_t withheld_ = 0;
  std::uint64_t damaged_bytes_ = 0;
  std::unique_ptr<Timer> timer_;
};

}  // namespace

Result<std::unique_ptr<Transport>> open_replay(Loop& loop, const TransportConfig& config,
                                               const wire::MessageTable& messages,
                                               TransportListener& listener) {
  if (config.speed && (std::isnan(*config.speed) || *config.speed <= 0)) {
    return fail(ErrorCode::invalid_argument, "a replay's speed must be above zero");
  }
  auto file = log::open_tlog(config.address, messages);
  if (!file) return fail(file.error());
  // Without that option, the filter has the whole log read before the replay begins.
  if (config.replay_ground) log::read_ahead_of_slow_pass(**file);
  return std::make_unique<Replay>(loop, config, std::move(*file), messages, listener);
}

}  // namespace mavloom::link
