#pragma once

#include <map>
#include <memory>
#include <utility>

#include "mavloom/autopilot/mission_traits.hpp"
#include "service/mission/lists.hpp"

namespace mavloom::service {

/// The downloads that stations have begun from a server. Each sees one list from start to end.
class ServedDownloads {
 public:
  struct Download {
    std::shared_ptr<const MissionLists::List> list;
    Instant last_asked;
    std::size_t next = 0;

    /// Whether `seq` is the next item, or the last one again.
    bool takes_in_order(std::size_t seq);
  };

  /// Begins a download. Returns false if there are too many, and none of them is idle.
  bool begin(wire::Address station, MissionType type,
             std::shared_ptr<const MissionLists::List> list, Instant now);

  /// Null if the station has begun none, or has been silent for `max_silence`.
  Download* find(wire::Address station, MissionType type, Instant now, Duration max_silence);

  /// Ends a download; the type `all` ends all of the station's.
  void end(wire::Address station, MissionType type);

 private:
  static constexpr std::size_t max_downloads = 64;

  std::map<std::pair<wire::Address, MissionType>, Download> downloads_;
};

/// A stored item, as an autopilot with these traits would send it.
msg::MissionItemInt as_served(const autopilot::MissionTraits& traits, msg::MissionItemInt item);

}  // namespace mavloom::service
