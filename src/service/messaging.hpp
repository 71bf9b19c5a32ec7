#pragma once

#include <string>

#include "mavloom/service/enum_words.hpp"
#include "mavloom/service/service.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::service {

inline std::string to_text(const Peer& peer) { return wire::to_text(peer.address); }

/// Whether the peer names one system. Every vehicle on the link would obey what goes to system 0.
inline bool is_one_system(const Peer& peer) {
  return peer.address.system >= 1 && peer.address.system <= 255;
}
inline constexpr const char* not_one_system = "the peer must be one system, from 1 to 255";

/// `message`, with `peer` as its target.
template <class Message>
Message addressed(Message message, const Peer& peer) {
  message.target_system = peer.system();
  message.target_component = peer.component();
  return message;
}

}  // namespace mavloom::service
