#include "node/vehicle/peer_feed.hpp"

#include <algorithm>

#include "mavloom/wire/pack.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

PeerFeed::PeerFeed(PeerOutput& output, Topics& topics, ServiceHost& services, Instant boot)
    : output_(output), shaper_(output.shaper()), topics_(topics), services_(services), boot_(boot) {
  shaper_.add(*this);
}

PeerFeed::~PeerFeed() {
  for (auto& [id, instances] : streams_) {
    for (TopicStream& stream : instances) shaper_.scheduler().remove(stream);
  }
  if (gathered_) topics_.remove(*gathered_);
  shaper_.remove(*this);
}

// HIGH_LATENCY2 is made from the other topics, unless the program publishes its own.
bool PeerFeed::is_summed_up(wire::MessageId id) const {
  return id == msg::HighLatency2::message_spec.id && !topics_.has(id);
}

void PeerFeed::update(wire::MessageId id, const StreamRate& rate) {
  schedule::Scheduler& scheduler = shaper_.scheduler();
  if (rate.hz <= 0) {
    if (auto ended = streams_.extract(id)) {
      for (TopicStream& stream : ended.mapped()) scheduler.remove(stream);
    }
    return;
  }
  const std::size_t count = is_summed_up(id) ? 1 : topics_.instances(id);
  if (count == 0) return;
  auto& instances = streams_[id];
  while (instances.size() < count) instances.emplace_back(*this, id, instances.size());

  const schedule::StreamSettings settings = settings_for(id, rate, output_.link().config.shaping);
  const bool follows_samples = settings.interval == Duration::zero();
  Instant start = output_.link().core.loop().now();
  if (is_summed_up(id) && !gathered_) {
    topics_.add(gathered_.emplace());
    // The first report waits for some readings.
    start += std::min<Duration>(settings.interval, std::chrono::seconds(1));
  }
  if (follows_samples) topics_.follow(id);
  for (TopicStream& stream : instances) {
    scheduler.set(stream, settings, start);
    if (!follows_samples) continue;
    const std::uint64_t revision = topics_.revision(id, stream.instance);
    if (std::exchange(stream.announced_revision, revision) != revision) {
      scheduler.on_sample(stream, start);
    }
  }
  shaper_.wake();
}

void PeerFeed::send(TopicStream& stream) {
  const route::Port& port = output_.port();
  if (port.dormant || (port.link->policy.wait_for_peer && !port.has_spoken)) return;
  const std::optional<service::Packet> packet =
      is_summed_up(stream.id) ? sum_up()
                              : topics_.next(stream.id, stream.instance, stream.sent_revision);
  if (packet) services_.component().send(packet->spec(), packet->payload(), port.serial);
}

std::vector<service::Packet> PeerFeed::newest(wire::MessageId id) {
  if (is_summed_up(id)) return {sum_up()};
  std::vector<service::Packet> packets;
  for (std::size_t instance = 0; instance < topics_.instances(id); ++instance) {
    if (const auto packet = topics_.newest(id, instance)) packets.push_back(*packet);
  }
  return packets;
}

service::Packet PeerFeed::sum_up() {
  HighLatencyReport report = gathered_ ? topics_.take(*gathered_) : HighLatencyReport();
  for (const wire::MessageId id : HighLatencyReport::sources()) {
    if (report.has_seen(id)) continue;
    for (const service::Packet& packet : newest(id)) {
      report.gather(wire::pack({}, packet.spec(), packet.payload()).frame());
    }
  }
  msg::HighLatency2 summary = report.summary();
  summary.timestamp = (output_.link().core.loop().now() - boot_) / std::chrono::milliseconds(1);
  return summary;
}

bool PeerFeed::send_bulk() {
  const PeerId peer = output_.port().serial;
  const std::optional<service::Packet> packet = services_.pull(peer);
  if (packet) services_.component().send(packet->spec(), packet->payload(), peer);
  return packet.has_value();
}

void PeerFeed::report(std::vector<ShapedStream>& streams, Instant now) const {
  for (const auto& [id, instances] : streams_) {
    for (const TopicStream& stream : instances) {
      streams.push_back({services_.component().address(), id, stream.statistics(now)});
    }
  }
}

}  // namespace mavloom::node
