#include "mavloom/node/fleet_status.hpp"

#include <algorithm>
#include <map>

#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/node/watch.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/status/client.hpp"

namespace mavloom::node {

class FleetStatus::Follower final : public service::Service {
 public:
  Follower(Ground& ground, wire::Address target)
      : Service(ground.host(),
                service::ids_of<msg::Heartbeat, msg::HighLatency, msg::HighLatency2>()),
        watch(ground.hub(), {.always = true}),
        discovery_(ground.discovery()),
        target_(target) {
    for (const service::RemoteComponent& component : discovery_.components()) follow(component);
  }

  Watch watch;
  std::map<std::uint32_t, service::StatusClient> clients;

 private:
  static constexpr std::size_t earlier_texts = 10;

  void on_frame(wire::Frame /*frame*/, const service::Peer& from) override {
    if (const auto component = discovery_.find(from.address)) follow(*component);
  }

  void follow(const service::RemoteComponent& component) {
    const wire::Address address = component.peer.address;
    const bool is_named = target_.component != 0;
    if (!target_.includes(address) || clients.contains(address.system)) return;
    if (is_named ? address.component != target_.component : !flies_its_system(component)) return;
    clients.try_emplace(address.system, host(), component,
                        service::StatusOptions{.earlier_texts = earlier_texts});
  }

  bool flies_its_system(const service::RemoteComponent& component) const {
    if (component.is_flight_controller() || !component.is_autopilot())
      return component.is_flight_controller();
    return std::ranges::any_of(discovery_.flight_controllers(),
                               [&](const auto& each) { return each.peer == component.peer; });
  }

  const service::Discovery& discovery_;
  wire::Address target_;
};

FleetStatus::FleetStatus(Ground& ground, wire::Address target)
    : follower_(std::make_unique<Follower>(ground, target)) {}
FleetStatus::~FleetStatus() = default;

std::vector<autopilot::VehicleStatus> FleetStatus::statuses() {
  // Where a vehicle is heard on several links, the best one counts.
  std::map<wire::Address, double> losses;
  for (const LinkSnapshot& link : follower_->watch.snapshots()) {
    for (const monitor::SourceLoss& loss : link.snapshot.loss) {
      const double share =
          static_cast<double>(loss.lost) /
          static_cast<double>(std::max<std::uint64_t>(loss.lost + loss.received, 1));
      double& least = losses.try_emplace(loss.source, share).first->second;
      least = std::min(least, share);
    }
  }
  std::vector<autopilot::VehicleStatus> all;
  for (const auto& [system, client] : follower_->clients) {
    autopilot::VehicleStatus& status = all.emplace_back(client.status());
    if (const auto loss = losses.find(status.source); loss != losses.end() && !status.is_lost)
      status.link_loss = loss->second;
  }
  return all;
}

bool FleetStatus::is_complete() const {
  return std::ranges::all_of(follower_->clients,
                             [](const auto& each) { return each.second.is_complete(); });
}

}  // namespace mavloom::node
