#include "mavloom/node/vehicle_endpoint.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "mavloom/wire/pack.hpp"
#include "node/endpoint/services.hpp"
#include "node/hub/added_links.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

/// Stops calling out once the first peer turns out to be on the listener, as PX4 does. A station
/// that both listens and calls would otherwise get everything twice.
class FirstPeerLock final : Observer {
 public:
  FirstPeerLock(Hub& hub, LinkId listener, LinkId caller)
      : hub_(hub), listener_(listener), caller_(caller), watch_(hub.observe(*this)) {}

 private:
  void on_frame(const Crossing& at, wire::Frame frame) override {
    if (frame.spec() == nullptr || (at.link != listener_ && at.link != caller_)) return;
    if (std::exchange(has_peer_, true) || at.link == caller_) return;
    removal_ = hub_.loop().after({}, [this] { hub_.remove_link(caller_); });
  }

  Hub& hub_;
  LinkId listener_;
  LinkId caller_;
  bool has_peer_ = false;
  Subscription removal_;
  Subscription watch_;
};

using PlaceholderPayload = std::array<std::uint8_t, wire::max_payload_size>;

PlaceholderPayload without_readings(const dialect::Message& message) {
  PlaceholderPayload payload{};
  for (const dialect::Field& field : message.fields) {
    for (std::size_t i = 0; field.invalid && !field.is_instance && i < field.count(); ++i) {
      std::ignore = field.set_number(payload, *field.invalid, i);
    }
  }
  return payload;
}

void provide_placeholders(Vehicle& vehicle) {
  const EventLoop& loop = vehicle.hub().loop();
  for (const dialect::Message& message : vehicle.hub().dialect().messages()) {
    const bool is_state = schedule::as_state(wire::pack({}, message.spec, {}).frame()).has_value();
    if (!is_state || message.spec.id == msg::Heartbeat::message_spec.id) continue;
    vehicle.provide_fallback(message.spec, [&loop, &message, boot = loop.now(),
                                            payload = without_readings(message)]() mutable {
      const auto set = [&](std::string_view name, std::int64_t value) {
        if (const auto* field = message.field(name))
          std::ignore = field->set_integer(payload, value);
      };
      const std::int64_t since_boot_us = (loop.now() - boot) / std::chrono::microseconds(1);
      set("time_boot_ms", since_boot_us / 1000 % (std::int64_t{1} << 32U));
      set("time_usec", since_boot_us);
      set("time_unix_usec", loop.wall_time().time_since_epoch().count());
      return service::Packet(message.spec, std::span(payload).first(message.spec.full_length));
    });
  }
}

}  // namespace

struct VehicleEndpoint::Parts {
  Parts(Hub& hub, wire::Address address) : vehicle(hub, {.address = address}) {}

  Vehicle vehicle;
  std::optional<FirstPeerLock> first_peer_lock;
  std::optional<EndpointServices> services;
};

VehicleEndpoint::VehicleEndpoint(Hub& hub, wire::Address address)
    : parts_(std::make_unique<Parts>(hub, address)) {}
VehicleEndpoint::~VehicleEndpoint() = default;

Vehicle& VehicleEndpoint::vehicle() { return parts_->vehicle; }

Result<std::unique_ptr<VehicleEndpoint>> VehicleEndpoint::open(
    Hub& hub, const VehicleEndpointOptions& options) {
  const std::vector<LinkConfig>& links = options.links.links;
  if (options.links.has_caller && links.size() < 2)
    return fail(ErrorCode::invalid_argument, "a link that calls out needs a listener before it");
  AddedLinks added(hub);
  std::unique_ptr<VehicleEndpoint> endpoint(new VehicleEndpoint(hub, options.address));
  Parts& parts = *endpoint->parts_;
  EndpointServices::Settings settings{options.folder, options.serves_files, {}, options.on_notice};
  for (const LinkConfig& config : links) {
    const Result<LinkId> link = added.add(config);
    if (!link) return fail(link.error());
    if (options.links.has_caller && &config == &links.back()) {
      parts.first_peer_lock.emplace(hub, settings.links.back().front(), *link);
      settings.links.back().push_back(*link);
    } else {
      settings.links.push_back({*link});
    }
  }
  EndpointServices& services = parts.services.emplace(parts.vehicle, std::move(settings));
  if (options.has_placeholders) {
    provide_placeholders(parts.vehicle);
    services.say("this vehicle has no sensors: its telemetry is placeholders with true timestamps");
  }
  // The services start after the placeholders, so that what they report replaces those.
  if (const Result<> started = services.start(); !started) return fail(started.error());
  added.keep();
  return endpoint;
}

}  // namespace mavloom::node
