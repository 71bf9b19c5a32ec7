// PX4 tells of a calibration in texts, each sent once, and shows in its heartbeat that one is
// running. If the last text is lost, new values show that it succeeded. PX4 keeps the old values if
// the new ones are close, so a calibration that needs no handling is then run again.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/text/text.hpp"
#include "node/ground/setup/calibration_job.hpp"
#include "service/messaging.hpp"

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
  static constexpr Duration time_to_hear_neighbours = std::chrono::milliseconds(1100);
  // PX4 counts a station as present for 2.5 s after its heartbeat, and checks once a second.
  static constexpr Duration station_lifetime = std::chrono::seconds(4);
  // Heartbeats that were under way when it began do not show that it is over.
  static constexpr int idle_heartbeats_at_end = 3;

  void take(wire::Frame /*heartbeat*/) override {
    idle_heartbeats_ = is_calibrating() ? 0 : idle_heartbeats_ + 1;
    has_begun_ |= is_listening_ && is_calibrating();
    if (is_posing_ && unchecked_neighbour()) {
      stop_posing();
      instruct(
          "Another PX4 has appeared, so we no longer count as a station and get no more texts");
    }
  }

  std::optional<service::RemoteComponent> unchecked_neighbour() const {
    for (const service::RemoteComponent& other : ground().discovery().components()) {
      const bool is_px4 = autopilot::family_of(other.heartbeat.autopilot) == autopilot::Family::px4;
      if (is_px4 && other.is_autopilot() && !checked_.contains(other.peer.address)) return other;
    }
    return std::nullopt;
  }

  // Every vehicle on the link hears a heartbeat, and another may be flying or about to.
  service::Completion check_neighbours_ignore_stations() {
    wait(time_to_hear_neighbours);
    while (const auto other = unchecked_neighbour()) {
      auto action = read_parameter(std::string(autopilot::px4_station_failsafe_action), other);
      if (action.cause == service::FailureKind::cancelled) return action;
      if (!action || action.value.value.number() != 0) {
        return service::failed(
            service::FailureKind::refused,
            fmt::format("{} is not calibrated: PX4 needs a ground station for that, and {} on this "
                        "link {} a failsafe for the loss of one. Connect to {} alone, or run a "
                        "station on this link",
                        vehicle_name(), service::to_text(other->peer), action ? "has" : "may have",
                        vehicle_name()));
      }
      checked_.insert(other->peer.address);
    }
    return service::confirmed();
  }

  bool has_station() const {
    return ground().is_station() ||
           std::ranges::any_of(ground().discovery().components(), [](const auto& other) {
             return other.heartbeat.type == msg::MavType::gcs;
           });
  }

  void stop_posing() {
    posing_ = {};
    is_posing_ = false;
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
    service::Completion harmless =
        ground().is_station() ? service::confirmed() : check_neighbours_ignore_stations();
    if (!harmless && (!has_station() || is_cancelled())) return harmless;
    const auto failsafe_delay = delay_of_failsafe_that_we_would_hold_off();
    if (!failsafe_delay) return service::failed(failsafe_delay.cause, failsafe_delay.message);
    if (!wait(time_to_show_state, [this] { return !is_calibrating(); })) {
      if (is_cancelled()) return service::failed(service::FailureKind::cancelled, "cancelled");
      return service::failed(service::FailureKind::busy,
                             vehicle_name() + " is in the middle of another calibration");
    }
    if (harmless) posing_ = ground().pose_as_station();
    is_posing_ = harmless && !ground().is_station();
    service::Completion verdict = start_and_follow();
    for (int run = 1; run < method().most_runs && verdict.cause == service::FailureKind::mismatch;
         ++run)
      verdict = start_and_follow();
    stop_posing();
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
    if (has_station()) return {service::confirmed()};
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
  // These are the vehicle itself, and the others that do nothing about a lost station.
  std::set<wire::Address> checked_{vehicle().peer.address};
  Subscription posing_;
  bool is_posing_ = false;
  int idle_heartbeats_ = 0;
  bool is_listening_ = false;
  bool has_begun_ = false;
};

}  // namespace

service::Outcome<Calibrated> calibrate_by_texts(const CalibrationRequest& request) {
  return CalibrationByTexts(request).run();
}

}  // namespace mavloom::node
