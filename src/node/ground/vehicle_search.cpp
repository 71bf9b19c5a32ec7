#include "node/ground/vehicle_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

class VehicleSearch final : public service::Task<service::RemoteComponent> {
 public:
  VehicleSearch(Identity& identity, const service::Discovery& discovery,
                const HeardSenders& senders, const VehicleQuery& query,
                service::Callbacks<service::RemoteComponent> callbacks)
      : Task(identity.host(), {},
             service::ids_of<msg::Heartbeat, msg::HighLatency, msg::HighLatency2>(),
             std::move(callbacks)),
        identity_(identity),
        discovery_(discovery),
        senders_(senders),
        query_(query) {}

 private:
  using Components = std::vector<service::RemoteComponent>;

  // This is long enough to hear every vehicle's heartbeat once.
  static constexpr Duration time_to_hear_all = std::chrono::milliseconds(1500);

  // A named component has had two chances to send its heartbeat after this long.
  static constexpr Duration time_for_a_named_component = std::chrono::milliseconds(2500);
  static constexpr Duration wait_for_a_channel = std::chrono::milliseconds(250);

  bool only_listens() const override { return true; }
  void on_start() override {
    end_ = later(now(), query_.timeout);
    if (names_system()) trust_at_ = now() + std::min(time_for_a_named_component, query_.timeout);
    look();
  }
  void on_frame(wire::Frame /*frame*/, const service::Peer& /*from*/) override { look(); }
  Instant deadline() const override {
    if (chosen_) return identity_.is_claiming() ? never : now();
    return std::min(end_, trust_at_);
  }

  bool names_system() const { return query_.target.system != 0 || query_.names_system_zero; }

  // A heartbeat may follow a high-latency report, and a vehicle with an id of its own may follow
  // system 0.
  bool may_be_bettered(const service::RemoteComponent& found) const {
    return found.is_high_latency || (found.peer.address.system == 0 && !names_system());
  }

  void look() {
    const Components found = candidates();
    if (chosen_ || found.empty()) return;
    trust_at_ = never;
    if (!std::exchange(has_found_one_, true)) end_ = now() + time_to_hear_all;
    if (may_be_bettered(found.front())) return;
    if (!query_.must_be_alone || names_system()) return choose(found.front());
    // The claim runs while the search goes on.
    if (!std::exchange(has_begun_claim_, true)) claim_with(found.front().peer);
  }

  void choose(const service::RemoteComponent& component) {
    chosen_ = component;
    claim_with(component.peer);
  }

  void claim_with(const service::Peer& peer) {
    if (host().check_peer(peer)) identity_.claim_with(peer);
  }

  // An autopilot is waited for, since its heartbeat says how to command it.
  void take_target_on_trust() {
    trust_at_ = now() + wait_for_a_channel;
    wire::Address address = query_.target;
    const auto channel = senders_.channel_towards(address);
    if (!channel) return;
    const bool is_high_latency = host().is_high_latency({address, *channel});
    if (address.component <= 1 && !(is_high_latency && query_.trusts_silent_autopilot)) return;
    address.component = std::max<std::uint8_t>(address.component, 1);
    // Nothing is claimed with a component that is not known to answer.
    chosen_ = {.peer = {address, *channel},
               .heartbeat = {.autopilot = msg::MavAutopilot::invalid},
               .is_high_latency = is_high_latency,
               .has_described_itself = false};
  }

  void on_deadline() override {
    if (chosen_) {
      return finish(service::confirmed(),
                    discovery_.find(chosen_->peer.address).value_or(*chosen_));
    }
    if (now() >= trust_at_) take_target_on_trust();
    if (chosen_ || now() < end_) return;
    const Components found = candidates();
    if (found.size() == 1 || (!found.empty() && !query_.must_be_alone))
      return choose(found.front());
    if (!found.empty()) {
      return finish(service::failed(service::FailureKind::bad_request,
                                    "several vehicles are on the link: " + listed(found)));
    }
    const Components others = discovery_.components();
    const wire::Address target = query_.target;
    std::string wanted = names_system() ? fmt::format("system {}", target.system) : "a vehicle";
    if (target.component != 0) wanted = wire::to_text(target);
    finish(service::failed(
        service::FailureKind::no_answer,
        fmt::format("no heartbeat from {} in {:g} s{}", wanted, to_seconds(query_.timeout),
                    others.empty() ? "" : ", only from " + listed(others))));
  }

  // There is one candidate for each system.
  Components candidates() const {
    const wire::Address target = query_.target;
    Components found =
        target.component == 0 ? discovery_.flight_controllers() : discovery_.components();
    std::erase_if(found, [&](const service::RemoteComponent& component) {
      const wire::Address address = component.peer.address;
      return (names_system() && address.system != target.system) ||
             (target.component != 0 && address.component != target.component);
    });
    if (found.size() > 1 && found.front().peer.address.system == 0) found.erase(found.begin());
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
  const HeardSenders& senders_;
  VehicleQuery query_;
  Instant end_ = never;
  Instant trust_at_ = never;
  std::optional<service::RemoteComponent> chosen_;
  bool has_found_one_ = false;
  bool has_begun_claim_ = false;
};

}  // namespace

service::Operation search_for_vehicle(Identity& identity, const service::Discovery& discovery,
                                      const HeardSenders& senders, const VehicleQuery& query,
                                      service::Callbacks<service::RemoteComponent> callbacks) {
  return identity.host().start(
      std::make_unique<VehicleSearch>(identity, discovery, senders, query, std::move(callbacks)));
}

}  // namespace mavloom::node
