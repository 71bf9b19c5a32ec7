#pragma once

#include <memory>

#include "sim/setup/context.hpp"

namespace mavloom::sim {

/// Answers one flight stack's calibration commands. It stands in for the person who turns the
/// aircraft too, and the airframe does not move.
class Calibrator {
 public:
  virtual ~Calibrator() = default;
  virtual void update() = 0;
  /// Whether the heartbeat says that the autopilot is calibrating.
  virtual bool shows_in_heartbeat() const = 0;
};

std::unique_ptr<Calibrator> make_ardupilot_calibrator(SetupContext& context);
std::unique_ptr<Calibrator> make_px4_calibrator(SetupContext& context);

}  // namespace mavloom::sim
