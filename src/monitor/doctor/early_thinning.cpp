#include "monitor/doctor/early_thinning.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "monitor/thinning_detector.hpp"

namespace mavloom::monitor {
namespace {

// A lossy link is mistaken for a thinning router in at most one diagnosis of a hundred.
constexpr double chance_of_false_thinning = 0.01;

}  // namespace

std::optional<Evidence> with_early_thinning(const Evidence& evidence) {
  std::vector<double> missing_shares;
  double heartbeats = 0;
  for (const Period& period : evidence.periods) {
    if (period.is_thinned || period.missed_heartbeats != 0 || period.damaged_stretches != 0 ||
        period.radio_errors != 0 || period.awaits_log_data) {
      return std::nullopt;
    }
    if (period.received <= 0) continue;
    const auto missing = static_cast<double>(std::max<std::int64_t>(period.lost, 0));
    missing_shares.push_back(missing / (missing + static_cast<double>(period.received)));
    heartbeats += static_cast<double>(period.heartbeats);
  }
  if (missing_shares.empty()) return std::nullopt;

  // The median leaves out a burst of loss, which can fall between two heartbeats.
  std::ranges::sort(missing_shares);
  const double share = missing_shares[(missing_shares.size() - 1) / 2];
  // The first heartbeat is no evidence, as those that were lost before it are not known.
  if (share <= ThinningDetector::loss_behind_a_scheduler ||
      std::pow(1 - share, heartbeats - 1) > chance_of_false_thinning) {
    return std::nullopt;
  }

  Evidence thinned = evidence;
  for (Period& period : thinned.periods) {
    period.is_thinned = true;
    period.lost = 0;
  }
  return thinned;
}

}  // namespace mavloom::monitor
