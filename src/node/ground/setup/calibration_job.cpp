#include "node/ground/setup/calibration_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "node/ground/job.hpp"

namespace mavloom::node {

service::Outcome<Calibrated> CalibrationJob::run() {
  constexpr std::string_view refused = "is not calibrated";
  if (auto disarmed = check_disarmed(refused); !disarmed) return {disarmed};
  auto before = read_values();
  if (!before) return {service::failed(before.cause, before.message)};
  values_before_ = std::move(before.value);
  if (auto disarmed = check_still_disarmed(refused); !disarmed) return {disarmed};

  service::Completion verdict = converse();
  if (verdict && result_.parameters.empty()) result_.parameters = read_values().value;
  if (verdict && method().needs_reboot) note_reboot_needed();
  for (const service::Parameter& each : result_.parameters) {
    if (!verdict ||
        !(std::abs(each.value.number()) > method().largest_usual_value.value_or(INFINITY)))
      continue;
    verdict.message = fmt::format(
        "{} is now {:.1f}, which is unusually large. Unless the board is mounted so, calibrate "
        "again before flying",
        each.name, each.value.number());
  }
  return {verdict, result_};
}

std::string CalibrationJob::title() const {
  return fmt::format("the {} calibration", to_string(calibration()));
}

void CalibrationJob::instruct(std::string_view instruction) {
  if (instruction == last_instruction_) return;
  last_instruction_ = instruction;
  if (options().on_instruction) options().on_instruction(instruction);
}

void CalibrationJob::report(unsigned percent) const {
  if (options().on_progress) options().on_progress({percent, 100});
}

// A vehicle without the sensor may lack its parameters too, which is no failure here.
service::Outcome<std::vector<service::Parameter>> CalibrationJob::read_values() {
  std::vector<service::Parameter> values;
  for (const std::string& name : method().parameters) {
    const auto read = read_parameter(name);
    if (read.cause == service::FailureKind::not_found) break;
    if (!read) return {read};
    values.push_back(read.value);
  }
  return {service::confirmed(), std::move(values)};
}

service::Completion CalibrationJob::check_values_changed(std::string_view what_happened) {
  auto after = read_values();
  const std::string start = fmt::format("{} {}", vehicle_name(), what_happened);
  if (!after) return service::unconfirmed(after.cause, start + ", and then: " + after.message);
  if (std::ranges::equal(values_before_, after.value, {}, &service::Parameter::value,
                         &service::Parameter::value)) {
    return service::unconfirmed(service::FailureKind::mismatch,
                                fmt::format("{}, and {} {}", start, method().parameters.front(),
                                            after.value.empty() ? "is missing" : "is as it was"));
  }
  result_.parameters = std::move(after.value);
  return service::confirmed();
}

service::Completion CalibrationJob::cancelled_on_vehicle() const {
  return service::failed(service::FailureKind::cancelled,
                         fmt::format("cancelled: {} has ended {}", vehicle_name(), title()));
}

service::Outcome<Calibrated> calibrate(Ground& ground, const service::RemoteComponent& vehicle,
                                       Calibration calibration, const CalibrationOptions& options) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  auto method =
      autopilot::calibration_method(autopilot::family_of(vehicle.heartbeat.autopilot), calibration);
  if (!method) {
    return {service::failed(service::FailureKind::unsupported,
                            "only ArduPilot and PX4 can be calibrated")};
  }
  const CalibrationRequest request{ground, vehicle, calibration, std::move(*method), options};
  using enum autopilot::CalibrationMethod::Dialogue;
  switch (request.method.dialogue) {
    case ack:
      return calibrate_by_ack(request);
    case positions:
      return calibrate_by_positions(request);
    case compass_reports:
      return calibrate_by_compass_reports(request);
    case texts:
      break;
  }
  return calibrate_by_texts(request);
}

}  // namespace mavloom::node
