#include "mavloom/node/ground.hpp"

#include <atomic>

#include "mavloom/service/discovery/client.hpp"
#include "node/ground/heard_senders.hpp"
#include "node/ground/identity.hpp"
#include "node/ground/silence_watch.hpp"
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
  HeardSenders senders{hub};
  SilenceWatch silence{hub, identity.host(), discovery};
  std::atomic<bool> is_cancel_asked = false;
};

Ground::Ground(Hub& hub, const GroundOptions& options)
    : parts_(std::make_unique<Parts>(hub, options)) {}
Ground::~Ground() = default;

Hub& Ground::hub() const { return parts_->hub; }
service::Host& Ground::host() const { return parts_->identity.host(); }
service::Discovery& Ground::discovery() const { return parts_->discovery; }
std::vector<HeardSender> Ground::senders() const { return parts_->senders.all(); }
wire::Address Ground::heartbeat_address() const { return parts_->identity.heartbeat_address(); }

service::Operation Ground::find_vehicle(const VehicleQuery& query,
                                        service::Callbacks<service::RemoteComponent> callbacks) {
  if (callbacks.on_done) {
    callbacks.on_done = [this, target = query.target, on_done = std::move(callbacks.on_done)](
                            service::Outcome<service::RemoteComponent> found) {
      found.message = explain_silence(found, target).message;
      on_done(std::move(found));
    };
  }
  return search_for_vehicle(parts_->identity, discovery(), parts_->senders, query,
                            std::move(callbacks));
}

service::Completion Ground::explain_silence(service::Completion verdict,
                                            wire::Address vehicle) const {
  constexpr std::string_view lead_in = ". The likely reason: ";
  if (verdict.cause != service::FailureKind::no_answer ||
      verdict.message.find(lead_in) != std::string::npos) {
    return verdict;
  }
  const std::string reason = parts_->silence.reason(vehicle);
  if (!reason.empty()) verdict.message.append(lead_in).append(reason);
  return verdict;
}

Subscription Ground::pose_as_station() {
  parts_->identity.set_posing(true);
  return Subscription([this] { parts_->identity.set_posing(false); });
}

bool Ground::is_station() const { return parts_->identity.is_station(); }

service::Outcome<service::RemoteComponent> Ground::find_vehicle(const VehicleQuery& query) {
  // The verdict is kept aside, or `await` would explain it by another vehicle than the target.
  std::optional<service::Outcome<service::RemoteComponent>> found;
  const service::Completion waited = await([&](service::Callbacks<> waiting) {
    return find_vehicle(query, {[&found, end = std::move(waiting.on_done)](auto outcome) {
                          found = std::move(outcome);
                          end({service::confirmed()});
                        }});
  });
  return found.value_or(service::Outcome<service::RemoteComponent>{waited});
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
