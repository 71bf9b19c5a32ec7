#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/response/loops.hpp"
#include "mavloom/analysis/response.hpp"

// Lists of spans here are in time order, and do not overlap.

namespace mavloom::analysis::response {

std::vector<Span> overlap_of(std::span<const Span> first, std::span<const Span> second);

/// Whether the log cannot tell if the vehicle left the ground. Its armed time is then used.
bool is_flight_in_doubt(const Flight& flight);

/// When a flight was in the air on these actuators, up to the first sign that anything broke.
std::vector<Span> sound_time_in_air(const Flight& flight, Actuators actuators);

/// When the modes, and the autopilot's own word, leave the vehicle to its rate loops.
std::vector<Span> time_under_rate_control(const SessionReport& session, Actuators actuators,
                                          std::span<const ResponseRecords> records);

struct GainSetting {
  std::vector<LoopGain> gains;
  std::vector<Span> spans;
};

/// Divides `spans` by the gains in force. Settings come in the order in which they were first used.
std::vector<GainSetting> split_by_gains(const SessionReport& session, const LoopDefinition& loop,
                                        std::span<const Span> spans);

}  // namespace mavloom::analysis::response
