#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "node/hub/peer_output.hpp"
#include "node/hub/service_host.hpp"
#include "node/shaping/shaper.hpp"
#include "node/vehicle/high_latency.hpp"
#include "node/vehicle/topics.hpp"

namespace mavloom::node {

/// One vehicle's streams and transfers on the scheduler of one peer.
class PeerFeed final : Feed {
 public:
  /// `boot` is when the vehicle's clock began.
  PeerFeed(PeerOutput& output, Topics& topics, ServiceHost& services, Instant boot);
  PeerFeed(const PeerFeed&) = delete;
  PeerFeed& operator=(const PeerFeed&) = delete;
  ~PeerFeed();

  PeerOutput& output() const { return output_; }

  /// Makes the message's streams, one for each instance, follow the rate and the topic.
  void update(wire::MessageId id, const StreamRate& rate);
  void offer_bulk() { shaper_.offer_bulk(*this); }

  /// The newest value of each instance.
  std::vector<service::Packet> newest(wire::MessageId id);

 private:
  struct TopicStream final : FedStream {
    TopicStream(PeerFeed& owner, wire::MessageId message, std::size_t index)
        : feed(owner), id(message), instance(index) {}
    void send() override { feed.send(*this); }

    PeerFeed& feed;
    wire::MessageId id;
    std::size_t instance;
    std::uint64_t sent_revision = 0;
    std::uint64_t announced_revision = 0;
  };

  bool send_bulk() override;
  void report(std::vector<ShapedStream>& streams, Instant now) const override;

  void send(TopicStream& stream);
  bool is_summed_up(wire::MessageId id) const;
  service::Packet sum_up();

  PeerOutput& output_;
  Shaper& shaper_;
  Topics& topics_;
  ServiceHost& services_;
  Instant boot_;
  std::map<wire::MessageId, std::deque<TopicStream>> streams_;
  std::optional<HighLatencyReport> gathered_;
};

}  // namespace mavloom::node
