#include "mavloom/node/ground.hpp"

#include <atomic>

#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "node/ground/vehicle_search.hpp"
#include "node/service_host.hpp"

namespace mavloom::node {

struct Ground::Parts final : Observer {
  Parts(Hub& owner, const GroundOptions& options)
      : hub(owner), services(owner, options.address), discovery(services.host()) {
    services.host().set_patience(options.patience);
    if (!options.sends_heartbeat) return;
    heartbeat.emplace(services.host(), msg::Heartbeat{.type = msg::MavType::gcs,
                                                      .autopilot = msg::MavAutopilot::invalid,
                                                      .system_status = msg::MavState::active});
    observing = hub.observe(*this);
  }

  void on_state(LinkId /*link*/, link::State state, std::string_view /*detail*/) override {
    if (state == link::State::up) heartbeat->send_soon();
  }

  Hub& hub;
  ServiceHost services;
  service::Discovery discovery;
  std::optional<service::HeartbeatSender> heartbeat;
  Subscription observing;
  std::atomic<bool> is_cancel_asked = false;
};

Ground::Ground(Hub& hub, const GroundOptions& options)
    : parts_(std::make_unique<Parts>(hub, options)) {}
Ground::~Ground() = default;

Hub& Ground::hub() const { return parts_->hub; }
service::Host& Ground::host() const { return parts_->services.host(); }
service::Discovery& Ground::discovery() const { return parts_->discovery; }

service::Operation Ground::find_vehicle(const VehicleQuery& query,
                                        service::Callbacks<service::Component> callbacks) {
  return search_for_vehicle(host(), discovery(), query, std::move(callbacks));
}

service::Outcome<service::Component> Ground::find_vehicle(const VehicleQuery& query) {
  return await<service::Component>([&](auto done) { return find_vehicle(query, std::move(done)); });
}

void Ground::cancel() {
  parts_->is_cancel_asked = true;
  hub().loop().stop();
}

void Ground::wait(service::Operation operation) {
  // Also when a callback throws: the operation must not call into a frame that is gone.
  const Subscription leave([&] { operation.abandon(); });
  EventLoop& loop = hub().loop();
  parts_->is_cancel_asked = false;  // An earlier one has left the loop stopped.
  if (operation.is_running()) loop.run();
  if (operation.is_running()) {
    operation.cancel();
    loop.run();
  } else if (parts_->is_cancel_asked) {
    loop.stop();  // Its stop and the operation's end were one, so it goes to the next wait.
  }
}

}  // namespace mavloom::node
