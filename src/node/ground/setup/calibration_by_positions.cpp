// ArduPilot asks for each of an accelerometer's positions once a second, until it is told that the
// vehicle lies so. Afterwards it repeats the result for ever, so a result counts only if it follows
// a request for a position.

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/messages/command_long.hpp"
#include "node/ground/setup/calibration_job.hpp"

namespace mavloom::node {
namespace {

using autopilot::last_accelerometer_position;

class CalibrationByPositions final : public CalibrationJob {
 public:
  explicit CalibrationByPositions(const CalibrationRequest& request)
      : CalibrationJob(request, service::ids_of<msg::CommandLong>()) {}

 private:
  // The hand that pressed a key has just left the vehicle.
  static constexpr Duration time_to_settle = std::chrono::seconds(1);
  static constexpr Duration abort_period = std::chrono::milliseconds(100);

  void take(wire::Frame frame) override {
    const auto command = frame.as<msg::CommandLong>();
    if (!command || command->command != msg::MavCmd::accelcal_vehicle_pos) return;
    const double value = command->param1;
    if (value >= 1 && value <= last_accelerometer_position) {
      asked_ = std::max(asked_, static_cast<int>(value));
    } else if (asked_ != 0 && value == autopilot::accelerometer_success) {
      has_succeeded_ = true;
    } else if (asked_ != 0 && value == autopilot::accelerometer_failure) {
      has_succeeded_ = false;
    }
  }

  service::Completion converse() override {
    instruct(method().instruction);
    service::Completion started = start();
    if (started && asked_ > 1) {
      // The command does not restart a calibration that an earlier program left unfinished.
      if (!abort_on_vehicle()) return stuck(service::FailureKind::busy, "an earlier calibration");
      started = start();
    }
    if (!started) return take_cancel() ? cancel() : started;

    while (!has_succeeded_.has_value()) {
      const int position = asked_;
      report(static_cast<unsigned>(100 * (position - 1) / last_accelerometer_position));
      const bool is_placed =
          options().wait_for_position(autopilot::accelerometer_position_name(position));
      if (is_placed) wait(time_to_settle);
      if (take_cancel() || !is_placed) return cancel();
      const auto has_gone_on = [&] { return asked_ != position || has_succeeded_.has_value(); };
      if (repeat(resend_period, host().patience(), [&] { tell(position); }, has_gone_on)) continue;
      if (position < last_accelerometer_position && take_cancel()) return cancel();
      return silence(service::Status::unconfirmed, "did not go on with " + title());
    }
    if (has_succeeded_ == true) return service::confirmed();
    return service::failed(
        service::FailureKind::refused,
        fmt::format("{} gave up {} with the vehicle {}: it moved, or did not lie as it was asked "
                    "to. The earlier calibration stays",
                    vehicle_name(), title(), autopilot::accelerometer_position_name(asked_)));
  }

  service::Completion start() {
    const msg::MavCmd id = method().start.id;
    asked_ = 0;
    has_succeeded_.reset();
    forget_ack(id);
    repeat(
        slow_resend_period, longest_blocking_calibration, [this] { send_command(method().start); },
        [&] { return asked_ != 0 || ack(id); });
    if (asked_ == 0 && is_refused(id)) return refusal(id, title());
    if (wait(host().patience(), [this] { return asked_ != 0; })) return service::confirmed();
    return silence(service::Status::unconfirmed,
                   "asks for no position; if a calibration was begun on another port, reboot it");
  }

  void tell(int position) {
    send_command({msg::MavCmd::accelcal_vehicle_pos, {static_cast<double>(position)}});
  }

  // ArduPilot has no command that cancels, but gives up when two positions measure alike. So the
  // positions are confirmed at once. The last never is, so that nothing can be stored.
  bool abort_on_vehicle() {
    const auto tell_next = [this] {
      const int last = std::min(asked_ + 1, last_accelerometer_position - 1);
      for (int position = asked_; position <= last; ++position) tell(position);
    };
    repeat(abort_period, host().patience(), tell_next,
           [this] { return has_succeeded_.has_value() || asked_ == last_accelerometer_position; });
    return has_succeeded_.has_value();
  }

  service::Completion cancel() {
    if (wait(slow_resend_period, [this] { return asked_ != 0; }) && abort_on_vehicle())
      return cancelled_on_vehicle();
    return stuck(service::FailureKind::cancelled, title());
  }

  service::Completion stuck(service::FailureKind cause, std::string_view which) {
    note_reboot_needed();
    return service::failed(
        cause, fmt::format("{} may still wait in {}, which only a reboot can end now. Nothing has "
                           "been stored",
                           vehicle_name(), which));
  }

  int asked_ = 0;
  std::optional<bool> has_succeeded_;
};

}  // namespace

service::Outcome<Calibrated> calibrate_by_positions(const CalibrationRequest& request) {
  if (!request.options.wait_for_position) {
    return {service::failed(service::FailureKind::bad_request,
                            "ArduPilot's accelerometer calibration needs wait_for_position")};
  }
  return CalibrationByPositions(request).run();
}

}  // namespace mavloom::node
