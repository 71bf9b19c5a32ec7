#include "service/mission/served_downloads.hpp"

#include <cmath>
#include <limits>

#include "base/silence.hpp"
#include "mavloom/autopilot/mission_storage.hpp"
#include "service/command/coordinates.hpp"

namespace mavloom::service {

bool ServedDownloads::Download::takes_in_order(std::size_t seq) {
  if (seq == next && seq < list->items.size()) ++next;
  return seq + 1 == next;
}

bool ServedDownloads::begin(wire::Address station, MissionType type,
                            std::shared_ptr<const MissionLists::List> list, Instant now) {
  if (downloads_.size() == max_downloads && !downloads_.contains({station, type})) {
    const auto idle = base::longest_silent(downloads_, now,
                                           [](const auto& each) { return each.second.last_asked; });
    if (idle == downloads_.end()) return false;
    downloads_.erase(idle);
  }
  downloads_[{station, type}] = {std::move(list), now};
  return true;
}

ServedDownloads::Download* ServedDownloads::find(wire::Address station, MissionType type,
                                                 Instant now, Duration max_silence) {
  const auto found = downloads_.find({station, type});
  if (found == downloads_.end() || now - found->second.last_asked >= max_silence) return nullptr;
  found->second.last_asked = now;
  return &found->second;
}

void ServedDownloads::end(wire::Address station, MissionType type) {
  std::erase_if(downloads_, [&](const auto& each) {
    return each.first.first == station && (type == MissionType::all || each.first.second == type);
  });
}

msg::MissionItemInt as_served(const autopilot::MissionTraits& traits, msg::MissionItemInt item) {
  if (traits.family == autopilot::Family::other) return item;
  const autopilot::MissionItem reported =
      item_as_reported(traits, item.mission_type, from_wire({item}).front());
  item.command = reported.command;
  item.frame = reported.frame;
  item.autocontinue = reported.autocontinue ? 1 : 0;
  put_params(reported.params, item);
  if (traits.reports_unset_as_least && item.frame == msg::MavFrame::mission) {
    if (std::isnan(reported.params[4])) item.x = std::numeric_limits<std::int32_t>::min();
    if (std::isnan(reported.params[5])) item.y = std::numeric_limits<std::int32_t>::min();
  }
  return item;
}

}  // namespace mavloom::service
