#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "app/web/server/http.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::app {

/// What the program has to say at the top of the page.
struct Announcement {
  std::string text;
  std::string url;  ///< May be empty.
};

/// A hub at one moment. It shares nothing that changes, so the server's thread may read it.
struct HubReading {
  dialect::Dialect dialect;
  node::HubStatistics statistics;
  std::optional<Announcement> announcement;
  /// Of the links that somebody asked for.
  std::map<node::LinkId, monitor::Snapshot> snapshots;

  /// The link that `?link=` names by name or id. Without it, the one that has brought most frames.
  std::optional<node::LinkId> link_for(const web::Request& request) const;
};

web::Response statistics_response(const HubReading& reading, const web::Request& request);
web::Response metrics_response(const HubReading& reading, const web::Request& request);
web::Response snapshot_response(const HubReading& reading, const web::Request& request);

/// One message of the WebSocket: statistics and a snapshot of the same moment.
web::Response live_response(const HubReading& reading, const web::Request& request);

}  // namespace mavloom::app
