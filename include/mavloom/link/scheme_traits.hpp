#pragma once

#include <array>
#include <span>
#include <string_view>

#include "mavloom/link/transport_config.hpp"

namespace mavloom::link {

/// What a kind of link is like. Code asks these, and does not compare schemes, so that a new scheme
/// is treated as its traits say.
struct SchemeTraits {
  /// The words before the colon. A link is printed with the first; the second may be empty.
  std::array<std::string_view, 2> spellings;

  /// The options, such as "baud", that it takes beside those of every link. Spare places are empty.
  std::array<std::string_view, 4> own_options;

  bool listens = false;        ///< It binds a port of its own, and waits for peers there.
  bool is_connection = false;  ///< Each peer is a byte stream that loses nothing, as with TCP.
  bool is_serial = false;      ///< It is a serial line, which has a baud rate.
  bool is_replay = false;      ///< It plays a recording, which ends and takes no answer.
  bool has_one_destination = false;  ///< It sends datagrams to one address, and hears replies.
  bool broadcasts = false;           ///< It sends datagrams to every host of a subnet.
  bool joins_group = false;          ///< It is a member of a multicast group.

  bool has_own_option(std::string_view name) const;
};

/// The traits live as long as the program. Finding them is an array's look-up.
const SchemeTraits& traits_of(Scheme scheme);
inline const SchemeTraits& traits_of(const TransportConfig& config) {
  return traits_of(config.scheme);
}

/// Every scheme, in the order of the enumeration.
std::span<const Scheme> all_schemes();

}  // namespace mavloom::link
