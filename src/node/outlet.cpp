#include "node/outlet.hpp"

#include "schedule/message_kinds.hpp"

namespace mavloom::node {

Outlet::Outlet(LinkContext& link, std::string label)
    : link_(link),
      port_(link.board.router().add_port(link.routing, *this, std::move(label),
                                         link.board.loop().now())),
      transmitter_(link, port_) {
  link_.board.add_outlet(port_.serial, *this);
}

Outlet::~Outlet() {
  link_.board.remove_outlet(port_.serial);
  link_.board.router().remove_port(port_);
}

void Outlet::connect(link::Peer* peer) {
  transmitter_.connect(peer);
  port_.has_spoken = false;
}

route::Fate Outlet::deliver(wire::Frame frame, const route::Link& origin, Instant now) {
  return transmitter_.transmit(frame, provenance_of(origin), now);
}

void Outlet::hear(wire::Frame frame, Instant /*now*/) {
  if (!schedule::is_radio_report(frame.id())) transmitter_.hear(frame.version());
}

}  // namespace mavloom::node
