#pragma once

#include <string>
#include <tl/expected.hpp>

#include "analysis/response/loops.hpp"
#include "analysis/response/segments.hpp"
#include "mavloom/analysis/response.hpp"

namespace mavloom::analysis::response {

/// A response needs at least this much time in which the target moves.
inline constexpr double min_moving_s = 6;

struct Refusal {
  ResponseObstacle obstacle = ResponseObstacle::not_flown;
  std::string reason;
};

/// What would remove an obstacle.
std::string advice_against(ResponseObstacle obstacle, const LoopDefinition& loop);

/// Fits the segments, reads the figures off the curve, and checks how far they can be trusted.
/// It sets all of the response but its `loop`.
tl::expected<StepResponse, Refusal> judge_response(const Segments& segments,
                                                   const LoopDefinition& loop);

/// Adds a check that rests on something other than the samples.
void add_check(StepResponse& response, TrustCheck check);

}  // namespace mavloom::analysis::response
