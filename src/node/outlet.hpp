#pragma once

#include <string>

#include "node/transmitter.hpp"

namespace mavloom::node {

/// The way out to one peer, which routes lead to. That of a serial port or a TCP destination stays
/// while the link is down.
class Outlet final : public route::Output {
 public:
  Outlet(LinkContext& link, std::string label);
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  ~Outlet() override;

  route::Port& port() const { return port_; }
  LinkContext& link() const { return link_; }
  link::Peer* peer() const { return transmitter_.peer(); }

  /// Null when the peer has gone. Nothing that waited for it may reach the next.
  void connect(link::Peer* peer);

  route::Fate deliver(wire::Frame frame, const route::Link& origin, Instant now) override;

  /// A valid frame has come from the peer.
  void hear(wire::Frame frame, Instant now);
  /// The peer no longer pushes back.
  void on_drained() {}
  void on_unsent(std::size_t frames) { transmitter_.book_unsent(frames); }

  bool is_behind() const { return peer() != nullptr && peer()->refused_bytes() > 0; }

 private:
  LinkContext& link_;
  route::Port& port_;
  Transmitter transmitter_;
};

}  // namespace mavloom::node
