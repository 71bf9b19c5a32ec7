#include "service/flight/goal_wait.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

class GoalWaitTask final : public Task<std::string> {
 public:
  GoalWaitTask(Host& host, const Peer& peer, std::shared_ptr<SituationObserver> observer,
               autopilot::Await wait, std::function<void(const std::string&)> on_account,
               Callbacks<std::string> callbacks)
      : Task(host, peer, ids_of<msg::Heartbeat, msg::GlobalPositionInt>(), std::move(callbacks)),
        observer_(std::move(observer)),
        wait_(std::move(wait)),
        on_account_(std::move(on_account)) {}

 private:
  using State = autopilot::Assessment::State;

  // A plane may need a whole turn before it comes any closer.
  static constexpr int patience_on_wings = 4;
  static constexpr double least_progress = 0.3;
  // A heartbeat from before the command may still be on its way, and show the old mode.
  static constexpr Duration time_for_mode = std::chrono::seconds(3);

  bool only_listens() const override { return true; }
  void on_start() override { started_ = last_heard_ = last_progress_ = now(); }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (from.address != peer().address) return;
    last_heard_ = now();
    const autopilot::Situation& situation = observer_->refresh(now());
    patience_ = host().patience() * (situation.is_on_wings() ? patience_on_wings : 1);
    if (frame.is<msg::Heartbeat>()) {
      if (const auto reason = interruption(situation.status)) {
        return finish(failed(FailureKind::mismatch, fmt::format("{} {}", to_text(peer()), *reason)),
                      words_);
      }
      has_new_heartbeat_ = true;
    }
    if (has_new_heartbeat_ || wait_.modes.empty()) assess(situation);
  }

  std::optional<std::string> interruption(const autopilot::VehicleStatus& status) {
    const bool obeys = wait_.modes.empty() || std::ranges::count(wait_.modes, status.mode) > 0;
    if (!status.armed) return wait_.needs_arming ? std::optional("was disarmed") : std::nullopt;
    is_obeying_ = obeys;
    has_obeyed_ |= obeys;
    if (obeys || (!has_obeyed_ && now() < started_ + time_for_mode)) return std::nullopt;
    return fmt::format("went into mode {}{}", status.mode,
                       status.in_failsafe ? ", in a failsafe" : "");
  }

  void assess(const autopilot::Situation& situation) {
    if (!is_obeying_) return;
    const autopilot::Assessment assessment = wait_.goal(situation);
    words_ = assessment.words;
    const std::string account = to_text(peer()) + " " + words_;
    if (assessment.state == State::met) return finish(confirmed(), words_);
    if (assessment.state == State::missed)
      return finish(failed(FailureKind::mismatch, account), words_);
    if (assessment.state == State::doubtful)
      return finish(unconfirmed(FailureKind::mismatch, account), words_);
    if (on_account_) on_account_(words_);
    if (assessment.is_busy && situation.status.height_m) last_progress_ = now();
    if (!assessment.remaining) return;
    const double remaining = *assessment.remaining;
    most_ = std::max(most_, remaining);
    if (remaining < least_ - least_progress) {
      least_ = remaining;
      last_progress_ = now();
    }
    report({static_cast<std::uint64_t>(std::llround(most_ - remaining)),
            static_cast<std::uint64_t>(std::llround(most_))});
  }

  Instant deadline() const override {
    return std::min(last_heard_ + host().patience(), last_progress_ + patience_);
  }

  void on_deadline() override {
    if (now() - last_heard_ >= std::min(host().patience(), autopilot::StatusTracker::lost_after)) {
      return finish(
          unconfirmed(FailureKind::no_answer,
                      fmt::format("{} has not been heard for {:.0f} s, and may be going on",
                                  to_text(peer()), to_seconds(now() - last_heard_))),
          words_);
    }
    finish(unconfirmed(FailureKind::mismatch,
                       fmt::format("{} made no progress in {:.0f} s, and {}", to_text(peer()),
                                   to_seconds(patience_), words_)),
           words_);
  }

  std::shared_ptr<SituationObserver> observer_;
  autopilot::Await wait_;
  std::function<void(const std::string&)> on_account_;
  std::string words_ = "has not shown its state";
  Duration patience_ = host().patience();
  Instant started_{};
  Instant last_heard_{};
  Instant last_progress_{};
  double most_ = 0;
  double least_ = HUGE_VAL;
  bool has_new_heartbeat_ = false;
  bool has_obeyed_ = false;
  bool is_obeying_ = true;
};

}  // namespace

Operation wait_for_goal(Host& host, const Peer& peer, std::shared_ptr<SituationObserver> observer,
                        autopilot::Await wait, std::function<void(const std::string&)> on_account,
                        Callbacks<std::string> callbacks) {
  return host.start(std::make_unique<GoalWaitTask>(host, peer, std::move(observer), std::move(wait),
                                                   std::move(on_account), std::move(callbacks)));
}

}  // namespace mavloom::service
