#pragma once

#include <map>
#include <optional>
#include <vector>

#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/node/statistics.hpp"
#include "mavloom/node/vehicle_watch.hpp"
#include "mavloom/web/http.hpp"
#include "mavloom/web/live_site.hpp"

namespace mavloom::web {

/// A hub's state at one moment. It shares nothing that changes, so the server's thread may read it.
struct HubReading {
  dialect::Dialect dialect;
  node::HubStatistics statistics;
  std::optional<Announcement> announcement;
  /// Only links that a waiting request asked for have a snapshot.
  std::map<node::LinkId, monitor::Snapshot> snapshots;
  /// Empty unless a waiting request asked for them.
  std::vector<node::WatchedVehicle> vehicles;

  /// Finds the link that `?link=` gives by id or name, or else the one that has received most
  /// frames.
  std::optional<node::LinkId> link_for(const Request& request) const;
};

Response statistics_response(const HubReading& reading, const Request& request);
Response metrics_response(const HubReading& reading, const Request& request);
Response snapshot_response(const HubReading& reading, const Request& request);
Response vehicles_response(const HubReading& reading, const Request& request);

/// One message of the WebSocket: statistics, vehicles and a snapshot of the same moment.
Response live_response(const HubReading& reading, const Request& request);

}  // namespace mavloom::web
