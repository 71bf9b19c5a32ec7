#include "node/ground/heard_senders.hpp"

#include "node/hub/peer_output.hpp"
#include "node/hub/service_host.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

void HeardSenders::on_admitted(const Crossing& at, wire::Frame frame) {
  // A frame with an unknown id has no checksum that we can test, so it may be noise.
  if (frame.spec() == nullptr) return;
  const wire::Address source = frame.source();
  if (senders_.size() == max_senders && !senders_.contains(source)) return;
  senders_[source] = {{source, channel_of(at.peer)}, frame.id(), at.time};
}

std::vector<HeardSender> HeardSenders::all() const {
  std::vector<HeardSender> all;
  all.reserve(senders_.size());
  for (const auto& [address, sender] : senders_) all.push_back(sender);
  return all;
}

std::optional<service::Channel> HeardSenders::channel_towards(wire::Address target) const {
  auto heard = senders_.find(target);
  if (heard == senders_.end()) heard = senders_.lower_bound({target.system, 0});
  if (heard != senders_.end() && heard->first.system == target.system)
    return heard->second.peer.channel;
  const auto& outputs = Internals::core(hub_).outputs();
  if (outputs.size() != 1 || outputs.begin()->second->peer() == nullptr) return std::nullopt;
  return channel_of(outputs.begin()->first);
}

}  // namespace mavloom::node
