#pragma once

#include <optional>
#include <string>

#include "mavloom/autopilot/event_catalogue.hpp"
#include "mavloom/messages/enums/comp_metadata_type.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// Fetches the files in which a component describes itself, by MAVLink FTP. Each is checked against
/// its checksum and kept in `Host::metadata_cache`, after which a fetch costs one request.
///
/// A server that is busy with another station's file is left to it, and nothing is fetched from
/// the internet. Operations run one after another, and may outlive the client.
class MetadataClient {
 public:
  /// A fetch fails after this long without progress, or longer on a link that is slow to answer.
  static constexpr Duration stall_time = std::chrono::seconds(8);

  /// With `download_limit`, a fetch fails as `busy` as soon as its pace shows that a file would
  /// take longer than that. The last 4 KiB of a file are always waited for.
  MetadataClient(Host& host, const Peer& peer, std::optional<Duration> download_limit = {})
      : host_(&host), peer_(peer), download_limit_(download_limit) {}

  /// Fetches one type of metadata. The value is JSON. Progress is in bytes.
  Operation fetch(msg::CompMetadataType type, Callbacks<std::string> callbacks) const;

  Operation fetch_events(Callbacks<autopilot::EventCatalogue> callbacks) const;

 private:
  Host* host_;
  Peer peer_;
  std::optional<Duration> download_limit_;
};

}  // namespace mavloom::service
