// ArduPilot calibrates its gyros, level, barometers and airspeed sensors within the command. It
// stores values even if it fails, and accepts the command even for a sensor that it lacks. So it
// takes the ack, new values or a report, and a healthy sensor together to confirm one.

#include <fmt/core.h>

#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "node/ground/setup/calibration_job.hpp"

namespace mavloom::node {
namespace {

class CalibrationByAck final : public CalibrationJob {
 public:
  explicit CalibrationByAck(const CalibrationRequest& request)
      : CalibrationJob(request, service::ids_of<msg::SysStatus, msg::Statustext>()) {}

 private:
  static constexpr Duration time_to_become_healthy = std::chrono::seconds(5);

  void take(wire::Frame frame) override {
    if (const auto status = frame.as<msg::SysStatus>()) status_ = status;
    const auto said = frame.as<msg::Statustext>();
    has_reported_ |= said && !method().success_text.empty() &&
                     said->text.view().starts_with(method().success_text);
  }

  service::Completion converse() override {
    const auto sensor = method().sensor;
    if (sensor && !wait_for_status(host().patience(), [] { return true; }))
      return silence(service::Status::failed, "did not say which sensors it has");
    if (sensor && !has(status_->onboard_control_sensors_present, *sensor)) {
      return service::failed(
          service::FailureKind::unsupported,
          fmt::format("{} has no {} sensor", vehicle_name(), to_string(calibration())));
    }
    instruct(method().instruction);
    has_reported_ = false;
    if (auto accepted = send_until_accepted(); !accepted) return accepted;
    service::Completion stored = check_values_changed("accepted " + title());
    if (has_reported_ && stored.cause == service::FailureKind::mismatch)
      stored = service::confirmed();
    if (!stored || !sensor) return stored;
    const auto is_healthy = [&] { return has(status_->onboard_control_sensors_health, *sensor); };
    if (wait_for_status(time_to_become_healthy, is_healthy) ||
        (!status_ && wait_for_status(host().patience(), is_healthy))) {
      return service::confirmed();
    }
    if (!status_)
      return silence(service::Status::unconfirmed, "did not report the sensor's health");
    return service::unconfirmed(
        service::FailureKind::mismatch,
        fmt::format("{} has stored {}, but calls the sensor unhealthy", vehicle_name(), title()));
  }

  bool wait_for_status(Duration limit, const Condition& is_enough) {
    status_.reset();
    return repeat(
        resend_period / 2, limit, [this] { request(msg::SysStatus::message_spec.id); },
        [&] { return status_ && is_enough(); });
  }

  // Running it twice does no harm. A level calibration within 5 s of another is put off.
  service::Completion send_until_accepted() {
    using enum msg::MavResult;
    const msg::MavCmd id = method().start.id;
    const auto is_over = [&] {
      return ack(id) == accepted || (is_refused(id) && ack(id) != temporarily_rejected);
    };
    repeat(
        slow_resend_period, longest_blocking_calibration, [this] { send_command(method().start); },
        is_over);
    if (ack(id) == accepted) return service::confirmed();
    if (is_cancelled()) {
      return service::unconfirmed(
          service::FailureKind::cancelled,
          fmt::format("ArduPilot cannot cancel {}, which ends by itself within seconds", title()));
    }
    if (ack(id) == failed) {
      service::Completion verdict = refusal(id, title());
      if (calibration() == Calibration::gyro) verdict.message += "; it may have moved";
      if (calibration() == Calibration::level)
        verdict.message += "; it may have moved, or leans by more than 10 degrees";
      return verdict;
    }
    if (is_refused(id)) return refusal(id, title());
    return silence(service::Status::unconfirmed, "did not report the end of " + title());
  }

  std::optional<msg::SysStatus> status_;
  bool has_reported_ = false;
};

}  // namespace

service::Outcome<Calibrated> calibrate_by_ack(const CalibrationRequest& request) {
  return CalibrationByAck(request).run();
}

}  // namespace mavloom::node
