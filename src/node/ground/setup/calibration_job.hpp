#pragma once

#include "mavloom/node/ground/calibration.hpp"
#include "node/ground/setup/setup_job.hpp"

namespace mavloom::node {

struct CalibrationRequest {
  Ground& ground;
  const service::RemoteComponent& vehicle;
  Calibration calibration;
  autopilot::CalibrationMethod method;
  const CalibrationOptions& options;
};

/// What all calibrations share. There is a subclass for each `CalibrationMethod::Dialogue`.
class CalibrationJob : public SetupJob {
 public:
  service::Outcome<Calibrated> run();

 protected:
  static constexpr Duration resend_period = std::chrono::seconds(1);
  /// ArduPilot measures its gyros before it acks, for up to 30 s if the vehicle moves. They take
  /// about 2 s when it is still, so a command that waits for them is repeated more slowly.
  static constexpr Duration longest_blocking_calibration = std::chrono::seconds(90);
  static constexpr Duration slow_resend_period = std::chrono::seconds(6);

  CalibrationJob(const CalibrationRequest& request, std::vector<wire::MessageId> wanted)
      : SetupJob(request.ground, request.vehicle, std::move(wanted)), request_(request) {}

  /// Runs the calibration on a vehicle that is disarmed and answers.
  virtual service::Completion converse() = 0;

  Calibration calibration() const { return request_.calibration; }
  const autopilot::CalibrationMethod& method() const { return request_.method; }
  const CalibrationOptions& options() const { return request_.options; }
  /// Such as "the gyro calibration".
  std::string title() const;

  /// Passes an instruction on, unless it repeats the last.
  void instruct(std::string_view instruction);
  void report(unsigned percent) const;
  void note_reboot_needed() { result_.needs_reboot = true; }

  /// Confirmed if the vehicle now holds other values than before. `what_happened` begins the
  /// message otherwise, after the vehicle's name.
  service::Completion check_values_changed(std::string_view what_happened);
  service::Completion cancelled_on_vehicle() const;

 private:
  service::Outcome<std::vector<service::Parameter>> read_values();

  const CalibrationRequest& request_;
  std::vector<service::Parameter> values_before_;
  std::string last_instruction_;
  Calibrated result_;
};

service::Outcome<Calibrated> calibrate_by_ack(const CalibrationRequest& request);
service::Outcome<Calibrated> calibrate_by_positions(const CalibrationRequest& request);
service::Outcome<Calibrated> calibrate_by_compass_reports(const CalibrationRequest& request);
service::Outcome<Calibrated> calibrate_by_texts(const CalibrationRequest& request);

}  // namespace mavloom::node
