#pragma once

#include <string>

#include "mavloom/service/enum_words.hpp"
#include "mavloom/service/service.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::service {

inline std::string to_text(const Peer& peer) { return wire::to_text(peer.address); }

/// Whether `sender` is the peer, or one of its system if it names no component. Unlike in a target,
/// system 0 stands only for itself.
inline bool is_part_of(wire::Address peer, wire::Address sender) {
  return peer.system == sender.system &&
         (peer.component == 0 || peer.component == sender.component);
}

/// `message`, with `peer` as its target.
template <class Message>
Message addressed(Message message, const Peer& peer) {
  message.target_system = peer.system();
  message.target_component = peer.component();
  return message;
}

}  // namespace mavloom::service
