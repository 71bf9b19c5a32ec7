#include "sim/setup/setup_services.hpp"

namespace mavloom::sim {
namespace {

constexpr double time_until_reboot_s = 0.4;
constexpr node::LinkId first_link = 1;

}  // namespace

SetupServices::SetupServices(const SetupContext& context, std::function<void()> on_reboot)
    : context_(context), on_reboot_(std::move(on_reboot)) {
  boot_calibrator();
  context_.vehicle.commands().handle(
      msg::MavCmd::preflight_reboot_shutdown,
      [this](const service::CommandRequest& asked) { asked.answer(obey_reboot(asked.command())); });
}

void SetupServices::boot_calibrator() {
  calibrator_ = context_.autopilot.is_px4() ? make_px4_calibrator(context_)
                                            : make_ardupilot_calibrator(context_);
}

msg::MavResult SetupServices::obey_reboot(const service::Command& command) {
  using enum msg::MavResult;
  const double action = command.params[0];
  const bool is_px4 = context_.autopilot.is_px4();
  if (is_px4 && action == 0) return accepted;
  if (context_.autopilot.is_armed()) return is_px4 ? denied : failed;
  if (action != 1) return is_px4 ? denied : unsupported;
  reboot_at_s_ = reboot_at_s_.value_or(context_.now_s() + time_until_reboot_s);
  return accepted;
}

void SetupServices::update() {
  calibrator_->update();
  motor_tester_.update();
  if (!reboot_at_s_ || context_.now_s() < *reboot_at_s_) return;
  reboot_at_s_.reset();
  context_.autopilot.disarm(std::nullopt);
  context_.autopilot.restart();
  motor_tester_.stop();
  boot_calibrator();
  on_reboot_();
}

msg::Heartbeat SetupServices::amend(msg::Heartbeat heartbeat) const {
  if (calibrator_->shows_in_heartbeat()) heartbeat.system_status = msg::MavState::calibrating;
  if (motor_tester_.is_running() && !context_.autopilot.is_px4())
    heartbeat.base_mode = heartbeat.base_mode | msg::MavModeFlag::safety_armed;
  return heartbeat;
}

// ArduPilot checks nothing on its first port. PX4 takes heartbeats from anyone.
node::SigningServerOptions SetupServices::signing_options() {
  const bool is_px4 = context_.autopilot.is_px4();
  return {.address = context_.vehicle.address(),
          .accepts = [this](const wire::Key& key) { return accepts_key(key); },
          .is_exempt =
              [is_px4](node::LinkId link, wire::Frame frame) {
                return is_px4 ? frame.is<msg::Heartbeat>() : link == first_link;
              },
          .timestamp_lead = is_px4 ? 0 : 60 * wire::ticks_per_second};
}

bool SetupServices::accepts_key(const wire::Key& key) const {
  const bool is_px4 = context_.autopilot.is_px4();
  if (context_.autopilot.is_armed()) {
    context_.events.on_text(
        is_px4 ? msg::MavSeverity::critical : msg::MavSeverity::warning,
        is_px4 ? "MAVLink signing: rejected while armed" : "ERROR: Won't setup signing when armed");
    return false;
  }
  if (is_px4) {
    context_.events.on_text(msg::MavSeverity::info, key == wire::Key{}
                                                        ? "MAVLink signing disabled"
                                                        : "MAVLink signing key accepted");
  }
  return true;
}

}  // namespace mavloom::sim
