#include "node/watch/vehicle_paths.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/autopilot/status_tracker.hpp"

namespace mavloom::node {
namespace {

constexpr Duration path_loss_period = std::chrono::seconds(10);
// Even a link that brings only heartbeats is never silent for this long.
constexpr Duration followed_path_patience = std::chrono::seconds(2);

}  // namespace

bool VehiclePaths::hear(const Crossing& at, const std::string& group, const Hub& hub) {
  const auto [entry, is_new] = paths_.try_emplace(at.link);
  Path& path = entry->second;
  path.heard = at.time;
  if (is_new || at.time >= path.next_mark) {
    path.next_mark = at.time + path_loss_period;
    if (const auto link = hub.statistics(at.link)) {
      path.older = std::exchange(path.newer, counts_on(*link));
      if (is_new) path.older = path.newer;
    }
  }

  const bool is_followed =
      at.link == followed_link_ || (!group.empty() && group == followed_group_);
  if (!is_followed) {
    if (followed_heard_ && at.time - *followed_heard_ < followed_path_patience) return false;
    followed_link_ = at.link;
    followed_group_ = group;
  }
  followed_heard_ = at.time;
  return true;
}

std::vector<LinkId> VehiclePaths::links() const {
  std::vector<LinkId> recent;
  for (const auto& [link, path] : paths_) {
    if (*followed_heard_ - path.heard <= autopilot::StatusTracker::lost_after)
      recent.push_back(link);
  }
  return recent;
}

monitor::SourceLoss VehiclePaths::counts_on(const LinkStatistics& link) const {
  const auto found = std::ranges::find(link.loss, source_, &monitor::SourceLoss::source);
  return found != link.loss.end() ? *found : monitor::SourceLoss{};
}

std::optional<double> VehiclePaths::loss(const HubStatistics& statistics) const {
  std::optional<double> least;
  for (const LinkId id : links()) {
    const auto link = std::ranges::find(statistics.links, id, &LinkStatistics::id);
    if (link == statistics.links.end()) continue;
    const monitor::SourceLoss now = counts_on(*link);
    const monitor::SourceLoss& before = paths_.at(id).older;
    if (now.received <= before.received) continue;
    // The count of lost frames falls when a missing one comes late.
    const auto lost = static_cast<double>(now.lost - std::min(now.lost, before.lost));
    const double share = lost / (lost + static_cast<double>(now.received - before.received));
    least = std::min(least.value_or(share), share);
  }
  return least;
}

}  // namespace mavloom::node
