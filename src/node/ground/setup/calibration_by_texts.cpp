// PX4 tells of a calibration in texts, each sent once, and shows in its heartbeat that one is
// running. If the last text is lost, new values show that it succeeded. PX4 keeps the old values if
// the new ones are close, so a calibration that needs no handling is then run again.

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/text/text.hpp"
#include "node/ground/setup/calibration_job.hpp"

namespace mavloom::node {
namespace {

class CalibrationByTexts final : public CalibrationJob {
 public:
  explicit CalibrationByTexts(const CalibrationRequest& request) : CalibrationJob(request, {}) {}

 private:
  using Kind = autopilot::CalibrationText::Kind;

  // PX4 first sends the texts of the last 5 s, which may tell of an earlier calibration.
  static constexpr Duration time_for_old_texts = std::chrono::milliseconds(1500);
  static constexpr Duration time_to_show_state = std::chrono::seconds(3);
  // PX4 counts a station as present for 2.5 s after its heartbeat, and checks once a second.
  static constexpr Duration station_lifetime = std::chrono::seconds(4);
  // Heartbeats that were under way when it began do not show that it is over.
  static constexpr int idle_heartbeats_at_end = 3;

  void take(wire::Frame /*heartbeat*/) override {
    idle_heartbeats_ = is_calibrating() ? 0 : idle_heartbeats_ + 1;
    has_begun_ |= is_listening_ && is_calibrating();
  }

  void hear(const service::StatusText& said) {
    if (!is_listening_ || end_ || said.source != vehicle().peer.address) return;
    const auto text = autopilot::read_calibration_text(calibration(), said.text);
    if (!text) return;
    idle_heartbeats_ = 0;
    has_begun_ |= text->kind == Kind::started || text->kind == Kind::progress;
    if (text->kind == Kind::progress) report(text->percent);
    if (text->kind == Kind::instruction) instruct(text->words);
    const bool is_last =
        text->kind == Kind::done || text->kind == Kind::failed || text->kind == Kind::cancelled;
    if (is_last && (has_begun_ || ack(method().start.id) == msg::MavResult::accepted)) end_ = text;
  }

  bool is_calibrating() const {
    return vehicle().heartbeat.system_status == msg::MavState::calibrating;
  }
  bool is_over() const { return end_ || idle_heartbeats_ >= idle_heartbeats_at_end; }

  service::Completion converse() override {
    const auto failsafe_delay = delay_of_failsafe_that_we_would_hold_off();
    if (!failsafe_delay) return service::failed(failsafe_delay.cause, failsafe_delay.message);
    if (!wait(time_to_show_state, [this] { return !is_calibrating(); })) {
      if (is_cancelled()) return service::failed(service::FailureKind::cancelled, "cancelled");
      return service::failed(service::FailureKind::busy,
                             vehicle_name() + " is in the middle of another calibration");
    }
    Subscription posing = ground().pose_as_station();
    service::Completion verdict = start_and_follow();
    for (int run = 1; run < method().most_runs && verdict.cause == service::FailureKind::mismatch;
         ++run)
      verdict = start_and_follow();
    posing = {};
    if (failsafe_delay.value) {
      const Duration left = *failsafe_delay.value + station_lifetime;
      instruct(
          fmt::format("Do not arm for {:.0f} s: until then PX4 counts us as its ground station",
                      to_seconds(left)));
      wait(left);
    }
    return verdict;
  }

  // Were the vehicle armed while it still counts us, it would take off and then lose its station.
  service::Outcome<std::optional<Duration>> delay_of_failsafe_that_we_would_hold_off() {
    const bool has_station =
        ground().is_station() ||
        std::ranges::any_of(ground().discovery().components(), [](const auto& other) {
          return other.heartbeat.type == msg::MavType::gcs;
        });
    if (has_station) return {service::confirmed()};
    const auto action = read_parameter(std::string(autopilot::px4_station_failsafe_action));
    if (!action || action.value.value.number() == 0) return {action};
    const auto delay = read_parameter(std::string(autopilot::px4_station_failsafe_delay));
    if (!delay) return {delay};
    return {service::confirmed(), from_seconds(delay.value.value.number())};
  }

  service::Completion start_and_follow() {
    const msg::MavCmd id = method().start.id;
    is_listening_ = has_begun_ = false;
    forget_ack(id);
    wait(time_for_old_texts);
    if (is_cancelled()) return silence(service::Status::failed, {});
    instruct(method().instruction);
    is_listening_ = true;
    repeat(
        resend_period, host().patience(), [this] { send_command(method().start); },
        [&] { return has_begun_ || ack(id); });
    // A repeat is refused if the first try has begun.
    if (is_refused(id) && !wait(time_to_show_state, [this] { return has_begun_; }))
      return refusal(id, title());
    if (!has_begun_ && !ack(id) && !is_cancelled())
      return silence(service::Status::unconfirmed, "did not begin " + title());

    idle_heartbeats_ = 0;
    wait(Duration::max(), [this] { return is_over() || is_vehicle_lost(); });
    const bool was_cancelled = !is_over() && take_cancel();
    if (was_cancelled) {
      const auto cancel = [this] { send_command(method().cancel.value_or(autopilot::Command{})); };
      repeat(resend_period / 2, host().patience(), cancel, [this] { return is_over(); });
    }
    return verdict_at_end(was_cancelled);
  }

  service::Completion verdict_at_end(bool was_cancelled) {
    if (!is_over()) return silence(service::Status::unconfirmed, "did not end " + title());
    const std::string remark = was_cancelled ? "it had finished before it could be cancelled" : "";
    if (!end_ && method().stores_on_failure) {
      return service::unconfirmed(
          service::FailureKind::bad_reply,
          fmt::format("{} ended {}, but its result was lost", vehicle_name(), title()));
    }
    if (!end_) {
      service::Completion stored = check_values_changed("ended " + title() + " without a result");
      if (stored) return service::confirmed(remark);
      return was_cancelled && stored.cause == service::FailureKind::mismatch
                 ? cancelled_on_vehicle()
                 : stored;
    }
    if (end_->kind == Kind::done) return service::confirmed(remark);
    if (was_cancelled || end_->kind == Kind::cancelled) return cancelled_on_vehicle();
    return service::failed(service::FailureKind::refused,
                           fmt::format("{} gave up {}{}{}", vehicle_name(), title(),
                                       end_->words.empty() ? "" : ": ", end_->words) +
                               what_it_said());
  }

  service::TextReceiver texts_{host(), [this](const service::StatusText& said) { hear(said); }};
  std::optional<autopilot::CalibrationText> end_;
  int idle_heartbeats_ = 0;
  bool is_listening_ = false;
  bool has_begun_ = false;
};

}  // namespace

service::Outcome<Calibrated> calibrate_by_texts(const CalibrationRequest& request) {
  return CalibrationByTexts(request).run();
}

}  // namespace mavloom::node
