#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "mavloom/base/text.hpp"
#include "mavloom/service/service.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::service {

/// An enum's value in plain words: "temporarily rejected" for MAV_RESULT_TEMPORARILY_REJECTED.
template <class Enum>
std::string in_words(Enum value, std::string_view prefix) {
  const std::string_view name = name_of(value);
  if (!name.starts_with(prefix)) return "code " + std::to_string(static_cast<unsigned>(value));
  std::string words = base::to_lower(name.substr(prefix.size()));
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

inline std::string to_text(const Peer& peer) { return wire::to_text(peer.address); }

/// What goes to system 0 would be obeyed by every vehicle on the link.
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
