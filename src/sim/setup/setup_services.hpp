#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "mavloom/node/signing_server.hpp"
#include "sim/setup/calibrator.hpp"
#include "sim/setup/motor_tester.hpp"

namespace mavloom::sim {

/// Calibrations, motor tests, reboots and signing, as the aircraft's flight stack answers them.
class SetupServices {
 public:
  /// `on_reboot` is called when the autopilot's clock has restarted.
  SetupServices(const SetupContext& context, std::function<void()> on_reboot);

  void provide_outputs() { motor_tester_.provide_outputs(); }
  void update();

  /// The autopilot's heartbeat, with what a calibration or a motor test changes in it.
  msg::Heartbeat amend(msg::Heartbeat heartbeat) const;

 private:
  void boot_calibrator();
  msg::MavResult obey_reboot(const service::Command& command);
  node::SigningServerOptions signing_options();
  bool accepts_key(const wire::Key& key) const;

  SetupContext context_;
  std::function<void()> on_reboot_;
  std::unique_ptr<Calibrator> calibrator_;
  MotorTester motor_tester_{context_};
  node::SigningServer signing_{context_.vehicle.hub(), signing_options()};
  std::optional<double> reboot_at_s_;
};

}  // namespace mavloom::sim
