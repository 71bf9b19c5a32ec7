#include "node/vehicle/streamer.hpp"

#include <algorithm>

#include "node/internals.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

Streamer::Streamer(Hub& hub, Topics& topics, ServiceHost& services, StreamMode mode)
    : hub_(hub),
      core_(Internals::core(hub)),
      topics_(topics),
      services_(services),
      mode_(std::move(mode)),
      boot_(hub.loop().now()) {
  services_.take_offer = [this](PeerId peer) {
    PeerFeed* const found = feed(peer);
    if (found != nullptr) found->offer_bulk();
    return found != nullptr;
  };
  core_.output_watchers().push_back(this);
  // Outputs are added in the order of their ids, so that a run in virtual time repeats exactly.
  for (const auto& [peer, output] :
       std::map<PeerId, PeerOutput*>(core_.outputs().begin(), core_.outputs().end())) {
    on_output_added(*output);
  }
}

Streamer::~Streamer() {
  services_.take_offer = nullptr;
  std::erase(core_.output_watchers(), static_cast<PeerOutputWatcher*>(this));
}

void Streamer::on_output_added(PeerOutput& output) {
  PeerFeed& added =
      feeds_.try_emplace(output.port().serial, output, topics_, services_, boot_).first->second;
  output.set_bandwidth(mode_of(added).bandwidth);
  StreamRates wanted = rates_for(mode_of(added), output.link().config.shaping);
  if (const auto link = requested_.find(output.link().id); link != requested_.end()) {
    for (const auto& [id, hz] : link->second) wanted[id];
  }
  for (const auto& [id, unused] : wanted) added.update(id, rate(added, id));
}

PeerFeed* Streamer::feed(PeerId peer) {
  const auto found = feeds_.find(peer);
  return found == feeds_.end() ? nullptr : &found->second;
}

std::vector<PeerFeed*> Streamer::high_latency_feeds() {
  std::vector<PeerFeed*> found;
  for (auto& [peer, each] : feeds_) {
    if (mode_of(each).bandwidth == schedule::LinkMode::Bandwidth::high_latency)
      found.push_back(&each);
  }
  return found;
}

const StreamMode& Streamer::mode_of(const PeerFeed& feed) const {
  const std::optional<StreamMode>& own = feed.output().link().config.shaping.mode;
  return own ? *own : mode_;
}

StreamRate Streamer::rate(const PeerFeed& feed, wire::MessageId id) const {
  const LinkContext& link = feed.output().link();
  StreamRate result = rate_in(mode_of(feed), link.config.shaping, id);
  if (const auto asked = requested_.find(link.id); asked != requested_.end()) {
    if (const auto hz = asked->second.find(id); hz != asked->second.end()) result.hz = hz->second;
  }
  if (!(result.hz > 0)) {
    result.hz = 0;
  } else if (result.hz != schedule::each_sample) {
    result.hz = std::clamp(result.hz, min_stream_hz, max_stream_hz);
  }
  return result;
}

void Streamer::set_default_rate(wire::MessageId id, StreamRate rate) {
  mode_.streams[id] = rate;
  on_topic_changed(id);
}

void Streamer::set_rate(LinkId link, wire::MessageId id, std::optional<double> hz) {
  if (!requested_.contains(link)) {
    std::erase_if(requested_, [&](const auto& each) { return !hub_.statistics(each.first); });
  }
  requested_[link].erase(id);
  if (hz) requested_[link][id] = *hz;
  on_topic_changed(id);
}

void Streamer::on_topic_changed(wire::MessageId id) {
  for (auto& [peer, each] : feeds_) each.update(id, rate(each, id));
}

}  // namespace mavloom::node
