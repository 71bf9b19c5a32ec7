#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/autopilot/status.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/hub.hpp"

namespace mavloom::node {

struct WatchedVehicle {
  /// Its `link_loss` is that of its best link, over the last 10 to 20 s.
  autopilot::VehicleStatus status;
  /// The links on which it is heard, or was heard last.
  std::vector<LinkId> links;
  /// Where it has been, oldest first. A long track keeps its whole length, with fewer points.
  std::vector<autopilot::Coordinates> track;
  /// It has sent events that could not be put into words, as its metadata has not passed by.
  bool lacks_event_words = false;
};

struct VehicleWatchOptions {
  /// Looks for a metadata file that a vehicle names. It is called on another thread, and may be
  /// empty.
  autopilot::MetadataLookup find_metadata = find_cached_metadata;
};

/// Follows the autopilot of each system that a `Hub` hears, and sends nothing. So it knows only
/// what the vehicles send unasked, or for a station. The hub must outlive it.
///
///     VehicleWatch watch(hub);
///     loop.run_for(std::chrono::seconds(3));
///     for (const WatchedVehicle& vehicle : watch.vehicles()) show(vehicle.status);
///
/// PX4's events are put into words once a station has asked the vehicle for its metadata, if the
/// files then pass by or are in the cache.
class VehicleWatch {
 public:
  /// Beyond this many, a new vehicle is followed only in place of a silent one.
  static constexpr std::size_t max_vehicles = 256;
  static constexpr std::size_t max_track_points = 512;

  explicit VehicleWatch(Hub& hub, VehicleWatchOptions options = {});
  VehicleWatch(const VehicleWatch&) = delete;
  VehicleWatch& operator=(const VehicleWatch&) = delete;
  ~VehicleWatch();

  /// In the order of their system ids. One that has fallen silent stays, as `is_lost`. Call it on
  /// the hub's thread; the result may go to any other.
  std::vector<WatchedVehicle> vehicles();

 private:
  class Parts;

  std::unique_ptr<Parts> parts_;
};

/// Writes one object: `status`, `links`, `track` and `lacks_event_words`.
void write_json(base::JsonWriter& json, const WatchedVehicle& vehicle);

}  // namespace mavloom::node
