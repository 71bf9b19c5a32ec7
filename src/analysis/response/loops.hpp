#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/response.hpp"

namespace mavloom::analysis::response {

struct FieldName {
  std::string message;
  std::string field;
  std::optional<std::uint64_t> instance{};

  /// "RATE.R", or "PID_TUNING[1].desired".
  std::string expression() const;
};

/// One way in which a log may hold a loop's target and rate.
struct LoopSource {
  FieldName target;
  FieldName measured;
  double degrees_per_unit = 1;
  /// The most that a response from it deserves, and why if that is not `good`.
  Trust best_trust = Trust::good;
  std::string_view caveat{};
  /// The target was logged after the controller's low-pass filter, whose cutoff is a gain.
  bool is_target_filtered = false;
};

/// What a kind of loop asks of a log, whatever the autopilot.
struct LoopNeeds {
  double horizon_s = 0;      ///< The response is taken to be over by then.
  double min_sample_hz = 0;  ///< No such loop is slow enough to be seen at a lower rate.
};

struct LoopDefinition {
  RateAxis axis = RateAxis::roll;
  Actuators actuators = Actuators::rotors;
  LoopNeeds needs;
  std::vector<LoopSource> sources;  ///< The best comes first.
  std::vector<std::string> gains;   ///< The parameters that shape the response, in any version.
  std::string_view how_to_log;
  std::string_view how_to_fly;
};

/// The rate loops of a session's vehicle. One of an unknown kind is taken to have rotors.
std::vector<LoopDefinition> loops_of(const SessionReport& session);

/// Whether the loops run with the logged gains, and alone move the vehicle, in a mode.
bool is_under_rate_control(const SessionReport& session, Actuators actuators,
                           std::string_view mode);

/// The cutoff of the filter on the target, which is 0 if that is off. The log may not give it.
std::optional<double> target_cutoff_hz(std::span<const LoopGain> gains);

/// PX4's own word on whether its rate loops run.
FieldName rate_control_flag();

/// Null if the session has no such parameter.
const SessionParameter* find_parameter(const SessionReport& session, std::string_view name);

}  // namespace mavloom::analysis::response
