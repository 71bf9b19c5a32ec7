#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "link/system/socket.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::link {

/// The two ends of a datagram's way. `remote` is empty for the one that a socket is connected to.
/// `local` has no port, and is empty where the system chooses.
struct DatagramPath {
  SocketAddress remote;
  SocketAddress local;
};

struct Datagram {
  const DatagramPath* path;
  wire::Bytes bytes;
};

/// Moves datagrams by the best calls that the system has.
class DatagramIo {
 public:
  static constexpr std::size_t receive_batch = 32;
  static constexpr std::size_t send_batch = 256;

  struct Sent {
    std::size_t count = 0;
    /// If not 0, why the next datagram was not sent.
    int error = 0;
  };

  virtual ~DatagramIo() = default;

  /// A second socket on the same port, connected to `remote`, which saves looking up the route at
  /// each send. It takes over what `remote` sends, and can still send elsewhere. None if the system
  /// cannot do that.
  virtual os::Descriptor connect_twin(int /*socket*/, const SocketAddress& /*remote*/) {
    return {};
  }

  /// At most `receive_batch`, valid until the next call or `release`.
  virtual std::span<const Datagram> receive(int socket) = 0;

  /// Gives back the memory that large datagrams took.
  virtual void release() = 0;

  /// Sends some of at most `send_batch` datagrams, in order, and is called for the rest. It clears
  /// `may_segment`, the socket's own flag, if the system cannot cut up a run of datagrams.
  virtual Sent send(int socket, std::span<const Datagram> datagrams, bool& may_segment) = 0;
};

std::unique_ptr<DatagramIo> make_datagram_io(bool portable);

/// Enlarges a socket's receive buffer. Bound to a wildcard, it will tell where datagrams came to.
void prepare_to_receive(int socket, bool wants_local_address);

/// The first value of a socket's `may_segment`.
bool can_segment(int socket);

}  // namespace mavloom::link
