#include "mavloom/node/vehicle.hpp"

#include <algorithm>

#include "mavloom/service/discovery/server.hpp"
#include "node/vehicle/rate_server.hpp"

namespace mavloom::node {

struct Vehicle::Parts {
  using OnFrame = std::function<void(wire::Frame, const service::Peer&)>;
  using Subscribers = std::vector<std::weak_ptr<OnFrame>>;

  Parts(Hub& on, const VehicleOptions& options)
      : hub(on),
        services(hub, options.address),
        streamer(hub, *topics, services,
                 options.mode ? *options.mode : *find_mode("normal", &hub.dialect())),
        commands(services.host()),
        discovery(services.host(), commands,
                  {.capabilities = msg::MavProtocolCapability::mavlink2 |
                                   msg::MavProtocolCapability::command_int}),
        rates(services.host(), commands, streamer, *topics) {
    services.on_frame = [this](wire::Frame frame, const Crossing& at) { tell(frame, at); };
  }

  // This walks a copy, since a callback may add or remove subscribers.
  void tell(wire::Frame frame, const Crossing& at) {
    const auto found = subscribers.find(frame.id());
    if (found == subscribers.end()) return;
    for (const auto& each : Subscribers(found->second)) {
      if (const auto on_frame = each.lock())
        (*on_frame)(frame, {frame.source(), channel_of(at.peer)});
    }
  }

  void apply_changes() {
    for (const wire::MessageId id : topics->take_changes()) {
      streamer.on_topic_changed(id);
      if (id == msg::Heartbeat::message_spec.id) announce_heartbeat();
    }
  }

  void announce_heartbeat() {
    const auto packet = topics->newest(msg::Heartbeat::message_spec.id, 0);
    if (!packet) return;
    const auto newest = msg::Heartbeat::decode(packet->payload().data());
    if (std::exchange(heartbeat, newest) != newest) services.component().send(newest);
  }

  Hub& hub;
  std::shared_ptr<Topics> topics = std::make_shared<Topics>();
  Publisher publisher{topics};
  ServiceHost services;
  Streamer streamer;
  service::CommandServer commands;
  service::DiscoveryServer discovery;
  RateServer rates;
  std::map<wire::MessageId, Subscribers> subscribers;
  msg::Heartbeat heartbeat;
};

Vehicle::Vehicle(Hub& hub, const VehicleOptions& options)
    : parts_(std::make_shared<Parts>(hub, options)) {
  parts_->topics->on_change([&loop = hub.loop(), weak = std::weak_ptr(parts_)] {
    loop.post([weak] {
      if (const auto parts = weak.lock()) parts->apply_changes();
    });
  });
  parts_->heartbeat = options.heartbeat;
  parts_->topics->follow(msg::Heartbeat::message_spec.id);
  publish(options.heartbeat);
}

Vehicle::~Vehicle() { parts_->topics->on_change(nullptr); }

Hub& Vehicle::hub() const { return parts_->hub; }
wire::Address Vehicle::address() const { return host().address(); }
const Publisher& Vehicle::publisher() const { return parts_->publisher; }
service::CommandServer& Vehicle::commands() const { return parts_->commands; }
msg::AutopilotVersion& Vehicle::version() const { return parts_->discovery.version; }
service::Host& Vehicle::host() const { return parts_->services.host(); }

void Vehicle::declare(const wire::MessageSpec& spec, std::optional<WhenUnchanged> rule) {
  parts_->topics->declare(spec, rule);
}

void Vehicle::provide(const wire::MessageSpec& spec,
                      std::function<std::optional<service::Packet>()> make) {
  parts_->topics->provide(spec, std::move(make));
}

void Vehicle::provide_fallback(const wire::MessageSpec& spec,
                               std::function<std::optional<service::Packet>()> make) {
  parts_->topics->provide_fallback(spec, std::move(make));
}

void Vehicle::set_default_rate(wire::MessageId id, const StreamRate& rate) {
  parts_->streamer.set_default_rate(id, rate);
}

void Vehicle::set_rate(LinkId link, wire::MessageId id, std::optional<double> hz) {
  parts_->streamer.set_rate(link, id, hz);
}

bool Vehicle::send(const service::Packet& packet, service::Channel channel) {
  return parts_->services.component().send(packet.spec(), packet.payload(), peer_of(channel));
}

Subscription Vehicle::subscribe(wire::MessageId id,
                                std::function<void(wire::Frame, const service::Peer&)> on_frame) {
  auto kept = std::make_shared<Parts::OnFrame>(std::move(on_frame));
  Parts::Subscribers& subscribers = parts_->subscribers[id];
  std::erase_if(subscribers, [](const auto& each) { return each.expired(); });
  subscribers.push_back(kept);
  return Subscription([kept]() mutable { kept.reset(); });
}

}  // namespace mavloom::node
