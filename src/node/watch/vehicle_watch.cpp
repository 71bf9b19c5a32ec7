#include "mavloom/node/vehicle_watch.hpp"

#include <map>
#include <string>
#include <utility>

#include "base/silence.hpp"
#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "node/watch/overheard_texts.hpp"
#include "node/watch/thinned_track.hpp"
#include "node/watch/vehicle_paths.hpp"

namespace mavloom::node {

class VehicleWatch::Parts final : Observer {
 public:
  Parts(Hub& hub, VehicleWatchOptions options)
      : hub_(hub), metadata_(std::move(options.find_metadata)), observation_(hub.observe(*this)) {}

  std::vector<WatchedVehicle> vehicles() {
    const HubStatistics statistics = hub_.statistics();
    std::vector<WatchedVehicle> all;
    for (auto& [system, each] : followed_) {
      if (!each.is_autopilot) continue;
      each.texts.catch_up(statistics.time);
      WatchedVehicle vehicle{each.tracker.status(statistics.time), each.paths.links(),
                             each.track.points(), each.texts.lacks_event_words()};
      if (!vehicle.status.is_lost) vehicle.status.link_loss = each.paths.loss(statistics);
      all.push_back(std::move(vehicle));
    }
    return all;
  }

 private:
  struct Followed {
    Followed(wire::Address address, OverheardMetadata& metadata)
        : source(address), tracker(address), texts(address, tracker, metadata), paths(address) {}

    wire::Address source;
    autopilot::StatusTracker tracker;
    OverheardTexts texts;
    VehiclePaths paths;
    ThinnedTrack track{max_track_points};
    Instant heard;
    bool is_autopilot = false;  // Its heartbeat has said so.
  };

  void on_link_added(LinkId link, const LinkConfig& config) override {
    groups_[link] = config.policy.group;
  }

  void on_link_removed(LinkId link) override {
    groups_.erase(link);
    for (auto& [system, each] : followed_) each.paths.remove(link);
  }

  void on_admitted(const Crossing& at, wire::Frame frame) override {
    if (frame.spec() == nullptr) return;
    const auto report = autopilot::read_high_latency(frame);
    const auto heartbeat = report ? report->heartbeat : frame.as<msg::Heartbeat>();
    const bool says_autopilot =
        heartbeat &&
        autopilot::role_of(frame.source().system, *heartbeat) == autopilot::Role::autopilot;
    Followed* vehicle = vehicle_of(frame.source(), says_autopilot, at.time);
    if (vehicle == nullptr) return;
    if (frame.source() == vehicle->source) {
      if (!vehicle->paths.hear(at, groups_[at.link], hub_)) return;
      vehicle->heard = at.time;
      vehicle->is_autopilot = vehicle->is_autopilot || says_autopilot;
      vehicle->tracker.take(frame, at.time);
      const auto fix = frame.as<msg::GlobalPositionInt>();
      auto place = fix ? autopilot::place_in(*fix) : std::nullopt;
      // Beside live telemetry, a report is old news.
      if (report && !vehicle->tracker.latest<msg::GlobalPositionInt>()) place = report->place;
      if (place) vehicle->track.add(place->coordinates, at.time);
    }
    vehicle->texts.take(frame, at.time);
  }

  // A sender at an autopilot's usual address is followed before its heartbeat, so that its first
  // texts are kept. It also displaces a companion or gimbal that claims to be the autopilot.
  Followed* vehicle_of(wire::Address sender, bool says_autopilot, Instant now) {
    const bool is_usual = autopilot::is_autopilot_address(sender);
    if (const auto found = followed_.find(sender.system); found != followed_.end()) {
      Followed& known = found->second;
      if (known.source == sender || !says_autopilot || (known.is_autopilot && !is_usual))
        return &known;
      followed_.erase(found);
    }
    if ((!says_autopilot && !is_usual) || !make_room(now)) return nullptr;
    return &followed_.try_emplace(sender.system, sender, metadata_).first->second;
  }

  bool make_room(Instant now) {
    if (followed_.size() < max_vehicles) return true;
    const auto silent =
        silent_.find(followed_, now, [](const auto& each) { return each.second.heard; });
    if (silent == followed_.end()) return false;
    followed_.erase(silent);
    return true;
  }

  Hub& hub_;
  OverheardMetadata metadata_;
  std::map<LinkId, std::string> groups_;
  std::map<std::uint32_t, Followed> followed_;
  base::SilenceSearch silent_;
  Subscription observation_;
};

VehicleWatch::VehicleWatch(Hub& hub, VehicleWatchOptions options)
    : parts_(std::make_unique<Parts>(hub, std::move(options))) {}
VehicleWatch::~VehicleWatch() = default;

std::vector<WatchedVehicle> VehicleWatch::vehicles() { return parts_->vehicles(); }

void write_json(base::JsonWriter& json, const WatchedVehicle& vehicle) {
  autopilot::write_json(json.begin_object().key("status"), vehicle.status);
  json.member("links", vehicle.links).key("track").begin_array();
  for (const autopilot::Coordinates& place : vehicle.track)
    json.begin_array().value(place.latitude).value(place.longitude).end_array();
  json.end_array().member("lacks_event_words", vehicle.lacks_event_words).end_object();
}

}  // namespace mavloom::node
