#include "mavloom/service/flight/setpoint_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "autopilot/flight/setpoints.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/flight/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "service/flight/observer.hpp"
#include "service/flight/refusal.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

class SetpointStream::Streamer final : public Service {
 public:
  Streamer(const StatusClient& status, const SetpointOptions& options)
      : Service(status.host(), ids_of<msg::Heartbeat>()),
        status_(status),
        observer_{status.tracker()},
        period_(from_seconds(1 / std::clamp(options.hz, slowest_hz, fastest_hz))),
        stall_timeout_(options.stall_timeout) {}
  ~Streamer() override { operation_.abandon(); }

  Completion set(const autopilot::Setpoint& setpoint) {
    if (ending_) return *ending_;
    const autopilot::Situation& situation = observer_.refresh(now());
    if (stage_ == Stage::idle || stage_ == Stage::stopping) {
      if (situation.status.is_lost)
        return failed(FailureKind::no_answer, vehicle_name() + " is not heard");
      if (const auto free = autopilot::check_free_for_setpoints(situation, own_mode_); !free)
        return refusal_of(free.error());
    }
    const bool awaits_parameter =
        !thrust_setting_ && autopilot::thrust_parameter(setpoint, firmware());
    if (const auto sound = autopilot::check_setpoint(setpoint, situation, thrust_setting_);
        !sound && !awaits_parameter) {
      is_setpoint_ready_ = false;
      wanted_.reset();
      return refusal_of(sound.error());
    }
    if (stage_ == Stage::idle || stage_ == Stage::stopping) begin(situation);
    keep_heading(setpoint, situation.status);
    wanted_ = setpoint;
    stop_ = autopilot::stopping_setpoint(setpoint, situation);
    keep_alive();
    prepare_setpoint(situation);
    // A control loop's setpoint leaves at once, unless that would flood the link.
    next_send_ = std::min(next_send_, last_sent_ + from_seconds(1 / fastest_hz));
    reschedule();
    return state();
  }

  void keep_alive() { last_sign_of_life_ = now(); }

  Completion state() const {
    if (ending_) return *ending_;
    const bool is_getting_ready =
        stage_ == Stage::starting || (stage_ == Stage::steering && wanted_ && !is_setpoint_ready_);
    return is_getting_ready ? unconfirmed(FailureKind::busy,
                                          vehicle_name() + " does not follow the setpoint yet")
                            : confirmed();
  }

  bool is_steering() const { return stage_ != Stage::idle; }

  void release() {
    ending_.reset();
    stop();
  }

  void note_own_mode() { own_mode_ = observer_.refresh(now()).status.mode; }

  // The hold waits for the next heartbeat, since a pilot may have taken over since the last.
  void stop_and_hold(const Completion& reason) {
    if (stage_ == Stage::idle || is_to_hold_ ||
        (stage_ == Stage::stopping && operation_.is_running()))
      return;
    stop();
    ending_ = reason;
    stage_ = Stage::stopping;
    is_to_hold_ = true;
  }

 private:
  // The stopping setpoint is sent until the vehicle holds, and to PX4 for as long as it needs one.
  enum class Stage : std::uint8_t { idle, starting, steering, stopping };

  static constexpr double slowest_hz = 4;
  static constexpr double fastest_hz = 100;
  static constexpr Duration time_to_notice_setpoints = std::chrono::milliseconds(500);
  // A change of mode that was already sent may still take effect.
  static constexpr Duration least_time_to_stop = std::chrono::seconds(3);

  autopilot::Firmware firmware() const { return observer_.situation.status.firmware; }
  std::string vehicle_name() const { return to_text(status_.vehicle().peer); }

  void begin(const autopilot::Situation& situation) {
    operation_.abandon();
    stage_ = Stage::starting;
    stage_began_ = next_send_ = now();
    has_asked_for_mode_ = false;
    thrust_setting_.reset();
    has_heading_ = has_home_ = false;
    frame_ = {.is_rover = situation.is_rover()};
  }

  // A heading is kept from when the vehicle was last told to turn.
  void keep_heading(const autopilot::Setpoint& setpoint, const autopilot::VehicleStatus& status) {
    const auto note = [&]<class Kind>(const Kind& given) {
      if constexpr (std::is_same_v<Kind, autopilot::BodyVelocity>) {
        has_heading_ = false;
      } else if (given.yaw_rad ||
                 (status.yaw_rad && (!has_heading_ || observer_.situation.is_on_wings()))) {
        frame_.heading_rad = given.yaw_rad ? *given.yaw_rad : *status.yaw_rad;
        has_heading_ = true;
      }
    };
    std::visit(note, setpoint);
  }

  // The vehicle is held still until all is known that gives the setpoint its meaning.
  void prepare_setpoint(const autopilot::Situation& situation) {
    is_setpoint_ready_ = false;
    if (!wanted_) return;
    if (!has_heading_) keep_heading(*wanted_, situation.status);
    if (const auto home = observer_.tracker->latest<msg::HomePosition>(); home && !has_home_) {
      frame_.home_ned_m = {home->x, home->y, home->z};
      has_home_ = true;
    }
    const bool is_position = std::holds_alternative<autopilot::Position>(*wanted_);
    has_home_ |= is_position && status_.is_complete() && !situation.status.coordinates();
    if (is_position && !has_home_) return;
    if (!has_heading_ && !std::holds_alternative<autopilot::BodyVelocity>(*wanted_)) return;
    if (const auto name = autopilot::thrust_parameter(*wanted_, firmware());
        name && !thrust_setting_)
      return read_thrust_setting(*name);
    is_setpoint_ready_ = true;
    ready_at_ = now();
  }

  void read_thrust_setting(std::string_view name) {
    if (operation_.is_running()) return;
    operation_ = ParameterClient(host(), status_.vehicle())
                     .get(std::string(name), {[this](const Outcome<Parameter>& read) {
                            if (!read) return stop_and_hold(read);
                            thrust_setting_ = read.value.value.number();
                            if (!wanted_) return;
                            const auto sound = autopilot::check_setpoint(
                                *wanted_, observer_.refresh(now()), thrust_setting_);
                            if (!sound) stop_and_hold(refusal_of(sound.error()));
                          }});
  }

  bool is_in_setpoint_mode(const autopilot::VehicleStatus& status) const {
    return status.armed && status.mode == autopilot::setpoint_mode(firmware());
  }

  // Each heartbeat may show that a pilot has taken over, so the mode is changed only just after
  // one.
  void on_frame(wire::Frame /*frame*/, const Peer& from) override {
    if (stage_ == Stage::idle || from.address != status_.vehicle().peer.address) return;
    const autopilot::Situation& situation = observer_.refresh(now());
    const autopilot::VehicleStatus& status = situation.status;
    if (stage_ == Stage::starting) return go_on_starting(situation);
    if (stage_ == Stage::stopping) return go_on_stopping(status);
    if (is_in_setpoint_mode(status)) return;
    stage_ = Stage::idle;
    operation_.abandon();
    ending_ = failed(FailureKind::mismatch,
                     fmt::format("{} {}, so the setpoints have ended", vehicle_name(),
                                 status.armed ? "went into mode " + status.mode : "was disarmed"));
  }

  void go_on_starting(const autopilot::Situation& situation) {
    if (const auto free = autopilot::check_free_for_setpoints(situation, own_mode_); !free)
      return end_with(refusal_of(free.error()));
    const bool is_too_early = autopilot::needs_steady_setpoints(firmware()) &&
                              now() < stage_began_ + time_to_notice_setpoints;
    if (is_too_early || operation_.is_running() || std::exchange(has_asked_for_mode_, true)) return;
    const auto on_done = [this](const Completion& entered) {
      if (!entered) return end_with(entered);
      stage_ = Stage::steering;
      has_asked_for_mode_ = false;
    };
    const std::uint32_t mode =
        autopilot::find_mode(firmware(), autopilot::setpoint_mode(firmware())).value();
    *status_.latest_order() = {{std::string(autopilot::setpoint_mode(firmware()))}, now()};
    operation_ = ControlClient(host(), status_.vehicle()).set_mode(mode, {on_done});
  }

  void go_on_stopping(const autopilot::VehicleStatus& status) {
    if (!is_in_setpoint_mode(status)) {
      const bool may_yet_enter = has_asked_for_mode_ && now() < stage_began_ + least_time_to_stop;
      if (!may_yet_enter) stage_ = Stage::idle;
    } else if (std::exchange(is_to_hold_, false)) {
      // ArduPilot holds some vehicles in the mode of the setpoints, where one would undo that.
      if (!autopilot::needs_steady_setpoints(firmware())) next_send_ = never;
      const auto on_done = [this](const Completion& held) {
        if (held || next_send_ == never) stage_ = Stage::idle;
      };
      operation_ = FlightClient(status_).fly(autopilot::Hold{}, {on_done}, {.waits = false});
    }
  }

  void end_with(const Completion& reason) {
    stop();
    ending_ = reason;
  }

  Instant deadline() const override { return stage_ == Stage::idle ? never : next_send_; }

  void on_deadline() override {
    const autopilot::Situation& situation = observer_.refresh(now());
    next_send_ = now() + period_;
    if (stage_ == Stage::stopping) return send_setpoint(stop_);
    if (now() - last_sign_of_life_ > stall_timeout_) {
      return stop_and_hold(
          failed(FailureKind::cancelled,
                 fmt::format("the program gave no setpoint for {:g} s, so {} was stopped",
                             to_seconds(stall_timeout_), vehicle_name())));
    }
    if (situation.status.is_lost) {
      return stop_and_hold(unconfirmed(
          FailureKind::no_answer, vehicle_name() + " is no longer heard, so it was told to stop"));
    }
    if (!is_setpoint_ready_) prepare_setpoint(situation);
    if (wanted_ && !is_setpoint_ready_ && !operation_.is_running() &&
        now() > std::max(ready_at_, stage_began_) + host().patience()) {
      return stop_and_hold(failed(FailureKind::not_found,
                                  vehicle_name() + " does not give its heading and its home"));
    }
    if (stage_ == Stage::starting && !has_asked_for_mode_ && is_in_setpoint_mode(situation.status))
      stage_ = Stage::steering;
    send_setpoint(stage_ == Stage::steering && is_setpoint_ready_ ? *wanted_ : stop_);
  }

  void send_setpoint(const autopilot::Setpoint& setpoint) {
    const Peer peer = status_.vehicle().peer;
    last_sent_ = now();
    std::visit([&](const auto& message) { send(peer.channel, addressed(message, peer)); },
               autopilot::setpoint_message(setpoint, frame_));
  }

  void stop() {
    operation_.abandon();
    is_to_hold_ = false;
    wanted_.reset();
    is_setpoint_ready_ = false;
    if (stage_ == Stage::idle) return;
    stage_ = autopilot::needs_steady_setpoints(firmware()) ? Stage::stopping : Stage::idle;
    stage_began_ = now();
    send_setpoint(stop_);
  }

  const StatusClient& status_;
  SituationObserver observer_;
  Duration period_;
  Duration stall_timeout_;

  Stage stage_ = Stage::idle;
  std::optional<Completion> ending_;
  Operation operation_;
  std::optional<autopilot::Setpoint> wanted_;
  autopilot::Setpoint stop_;
  autopilot::SetpointFrame frame_;
  std::optional<double> thrust_setting_;
  bool is_setpoint_ready_ = false;
  bool has_heading_ = false;
  bool has_home_ = false;
  bool has_asked_for_mode_ = false;
  bool is_to_hold_ = false;
  std::optional<std::string> own_mode_;
  Instant stage_began_{};
  Instant ready_at_{};
  Instant last_sign_of_life_{};
  Instant last_sent_{};
  Instant next_send_{};
};

SetpointStream::SetpointStream(const StatusClient& status, const SetpointOptions& options)
    : streamer_(std::make_unique<Streamer>(status, options)) {}
SetpointStream::~SetpointStream() = default;

Completion SetpointStream::set(const autopilot::Setpoint& setpoint) {
  return streamer_->set(setpoint);
}
void SetpointStream::keep_alive() { streamer_->keep_alive(); }
Completion SetpointStream::state() const { return streamer_->state(); }
bool SetpointStream::is_steering() const { return streamer_->is_steering(); }
void SetpointStream::note_own_mode() { streamer_->note_own_mode(); }
void SetpointStream::hold() {
  streamer_->stop_and_hold(failed(FailureKind::cancelled, "the setpoints were ended"));
}
void SetpointStream::release() { streamer_->release(); }

}  // namespace mavloom::service
