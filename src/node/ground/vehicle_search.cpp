#include "node/ground/vehicle_search.hpp"

#include <fmt/core.h>

#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

class VehicleSearch final : public service::Task<service::RemoteComponent> {
 public:
  VehicleSearch(Identity& identity, const service::Discovery& discovery, const VehicleQuery& query,
                service::Callbacks<service::RemoteComponent> callbacks)
      : Task(identity.host(), {}, service::ids_of<msg::Heartbeat, msg::HighLatency2>(),
             std::move(callbacks)),
        identity_(identity),
        discovery_(discovery),
        query_(query) {}

 private:
  using Components = std::vector<service::RemoteComponent>;

  // This is long enough to hear every vehicle's heartbeat once.
  static constexpr Duration time_to_hear_all = std::chrono::milliseconds(1500);

  bool only_listens() const override { return true; }
  void on_start() override {
    end_ = later(now(), query_.timeout);
    look();
  }
  void on_frame(wire::Frame /*frame*/, const service::Peer& /*from*/) override { look(); }
  Instant deadline() const override {
    if (chosen_) return identity_.is_claiming() ? never : now();
    return end_;
  }

  void look() {
    const Components found = candidates();
    if (found.empty() || std::exchange(has_found_one_, true)) return;
    // No id is claimed on a high-latency link, where each message is paid for.
    if (!found.front().is_high_latency) identity_.claim_with(found.front().peer);
    if (!query_.must_be_alone || query_.target.system != 0) chosen_ = found.front();
    end_ = now() + time_to_hear_all;
  }

  void on_deadline() override {
    if (chosen_) {
      return finish(service::confirmed(),
                    discovery_.find(chosen_->peer.address).value_or(*chosen_));
    }
    const Components found = candidates();
    if (found.size() == 1) {
      chosen_ = found.front();
      return;
    }
    if (!found.empty()) {
      return finish(service::failed(service::FailureKind::bad_request,
                                    "several vehicles are on the link: " + listed(found)));
    }
    const Components others = discovery_.components();
    const wire::Address target = query_.target;
    std::string wanted = target.system == 0 ? "a vehicle" : fmt::format("system {}", target.system);
    if (target.component != 0) wanted = wire::to_text(target);
    finish(service::failed(
        service::FailureKind::no_answer,
        fmt::format("no heartbeat from {} in {:g} s{}", wanted, to_seconds(query_.timeout),
                    others.empty() ? "" : ", only from " + listed(others))));
  }

  // There is one candidate for each system, though several of its components may call themselves
  // autopilots.
  Components candidates() const {
    const wire::Address target = query_.target;
    Components found;
    for (const service::RemoteComponent& component : discovery_.components()) {
      const wire::Address address = component.peer.address;
      if (target.system != 0 && address.system != target.system) continue;
      if (target.component != 0 ? address.component != target.component
                                : !component.is_flight_controller()) {
        continue;
      }
      if (found.empty() || found.back().peer.address.system != address.system) {
        found.push_back(component);
      }
    }
    return found;
  }

  static std::string listed(const Components& components) {
    constexpr std::size_t most = 8;
    std::string text;
    for (std::size_t i = 0; i < components.size() && i < most; ++i) {
      text += (i == 0 ? "" : ", ") + wire::to_text(components[i].peer.address);
    }
    return components.size() > most ? text + " and more" : text;
  }

  Identity& identity_;
  const service::Discovery& discovery_;
  VehicleQuery query_;
  Instant end_ = never;
  std::optional<service::RemoteComponent> chosen_;
  bool has_found_one_ = false;
};

}  // namespace

service::Operation search_for_vehicle(Identity& identity, const service::Discovery& discovery,
                                      const VehicleQuery& query,
                                      service::Callbacks<service::RemoteComponent> callbacks) {
  return identity.host().start(
      std::make_unique<VehicleSearch>(identity, discovery, query, std::move(callbacks)));
}

}  // namespace mavloom::node
