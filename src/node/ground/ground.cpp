#include "mavloom/node/ground.hpp"

#include <atomic>

#include "mavloom/service/discovery/client.hpp"
#include "node/ground/identity.hpp"
#include "node/ground/vehicle_search.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

struct Ground::Parts {
  Parts(Hub& owner, const GroundOptions& options)
      : hub(owner), identity(owner, options), discovery(identity.host()) {
    identity.host().set_patience(options.patience);
  }

  Hub& hub;
  Identity identity;
  service::Discovery discovery;
  std::atomic<bool> is_cancel_asked = false;
};

Ground::Ground(Hub& hub, const GroundOptions& options)
    : parts_(std::make_unique<Parts>(hub, options)) {}
Ground::~Ground() = default;

Hub& Ground::hub() const { return parts_->hub; }
service::Host& Ground::host() const { return parts_->identity.host(); }
service::Discovery& Ground::discovery() const { return parts_->discovery; }
wire::Address Ground::heartbeat_address() const { return parts_->identity.heartbeat_address(); }

service::Operation Ground::find_vehicle(const VehicleQuery& query,
                                        service::Callbacks<service::RemoteComponent> callbacks) {
  return search_for_vehicle(parts_->identity, discovery(), query, std::move(callbacks));
}

service::Outcome<service::RemoteComponent> Ground::find_vehicle(const VehicleQuery& query) {
  return await<service::RemoteComponent>(
      [&](auto done) { return find_vehicle(query, std::move(done)); });
}

void Ground::let_frames_leave() { hub().loop().run_for(std::chrono::milliseconds(100)); }

void Ground::cancel() {
  parts_->is_cancel_asked = true;
  hub().loop().stop();
}

// This stops the driver, since a job would take `EventLoop::stop` for being cancelled.
void Ground::end_wait() { Internals::driver(hub().loop()).stop(); }

void Ground::wait(service::Operation operation) {
  // Even if a callback throws, the operation must not call into a stack frame that is gone.
  const Subscription leave([&] { operation.abandon(); });
  EventLoop& loop = hub().loop();
  parts_->is_cancel_asked = false;  // An earlier `cancel` has already stopped the loop.
  if (operation.is_running()) loop.run();
  if (operation.is_running()) {
    operation.cancel();
    loop.run();
  } else if (parts_->is_cancel_asked) {
    // `cancel` came just as the operation ended, so it is kept for the next wait.
    loop.stop();
  }
}

}  // namespace mavloom::node
