#pragma once

#include <optional>
#include <vector>

#include "analysis/history.hpp"

namespace mavloom::analysis {

/// One armed episode. It has two extents, so that lost records can only widen what must be seen:
/// `airborne` is when it is known to have flown, and `watched` is when it may have.
struct Episode {
  Span armed;
  Span watched;
  std::vector<Span> airborne;
  bool start_is_seen = false;
  bool end_is_seen = false;
  bool is_disarmed = false;       ///< Otherwise the records end first.
  bool stayed_on_ground = false;  ///< Seen throughout, and not just never seen to fly.
  double ground_level = 0;
  /// From here on it stayed within reach of the height at which it ended.
  std::optional<double> touchdown;
};

inline constexpr double idle_throttle = 10;
inline constexpr double max_ground_height = 3;

std::vector<Episode> find_episodes(const History& history);

}  // namespace mavloom::analysis
