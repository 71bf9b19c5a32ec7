#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "link/transport.hpp"
#include "node/hub/link_context.hpp"

namespace mavloom::node {

/// Where a frame on its way out came from.
enum class Provenance : std::uint8_t {
  untrusted,  ///< It leaves as it arrived.
  trusted,    ///< It may be signed.
  own,        ///< It is numbered, given the peer's version, and may be signed.
};

Provenance provenance_of(const route::Link& origin);

/// The last step to one peer: it numbers, versions and signs a frame as needed, and queues it.
/// Frames keep their order from here on, as sequence numbers and signatures require.
class Transmitter {
 public:
  Transmitter(LinkContext& link, const route::Port& port) : link_(link), port_(port) {}

  /// Null while the link is down.
  link::Peer* peer() const { return peer_; }
  void connect(link::Peer* peer);

  /// Notes the version of a valid frame from the peer.
  void hear(wire::Version version) { has_heard_v2_ |= version == wire::Version::v2; }

  route::OptionalDrop transmit(wire::Frame frame, Provenance provenance, Instant now);

  /// Accounts for frames that were queued and will never leave.
  void count_unsent(std::size_t frames);

 private:
  route::OptionalDrop queue(wire::Frame frame, Instant now);
  wire::FrameBuffer renumber(wire::Frame frame);
  bool signs() const { return link_.key != nullptr && link_.config.signing.sign; }

  LinkContext& link_;
  const route::Port& port_;
  link::Peer* peer_ = nullptr;
  bool has_heard_v2_ = false;
  std::vector<std::pair<wire::Address, std::uint8_t>> own_sequences_;
  route::FrameSummary last_queued_;
};

}  // namespace mavloom::node
