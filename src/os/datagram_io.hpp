#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "os/socket.hpp"

namespace mavloom::os {

/// The two ends of a datagram's way. `remote` is empty for the one that a socket is connected to.
/// `local` has no port, and is empty where the system chooses.
struct DatagramPath {
  SocketAddress remote;
  SocketAddress local;
};

struct Datagram {
  const DatagramPath* path;
  std::span<const std::uint8_t> bytes;
};

/// Sends and receives datagrams in batches. It owns the buffers, so all the sockets of one thread
/// share one.
class DatagramIo {
 public:
  static constexpr std::size_t receive_batch = 32;
  static constexpr std::size_t send_batch = 256;

  struct Sent {
    std::size_t count = 0;
    int error = 0;  ///< If it is not 0, this `errno` value says why the next datagram was not sent.
  };

  virtual ~DatagramIo() = default;

  /// A second socket on the same port, connected to `remote`, which saves looking up the route at
  /// each send. It takes over what `remote` sends, and can still send elsewhere. Empty if the
  /// system cannot do that.
  virtual std::optional<DatagramSocket> make_connected_copy(const DatagramSocket& /*socket*/,
                                                            const SocketAddress& /*remote*/) {
    return std::nullopt;
  }

  /// Whether the system can take a run of datagrams as one block, and cut it up itself. This is the
  /// first value of the socket's `may_segment`.
  virtual bool can_segment(const DatagramSocket& /*socket*/) { return false; }

  /// Gives at most `receive_batch` datagrams, which are valid until the next call or `release`.
  virtual std::span<const Datagram> receive(const DatagramSocket& socket) = 0;

  /// Gives back the memory that large datagrams took.
  virtual void release() = 0;

  /// Sends some of at most `send_batch` datagrams, in order; call it again for the rest. It clears
  /// `may_segment`, which the caller keeps for each socket, if segmenting turns out to fail.
  virtual Sent send(const DatagramSocket& socket, std::span<const Datagram> datagrams,
                    bool& may_segment) = 0;
};

/// The fastest that this system has or, with `portable`, one that makes a call for each datagram.
std::unique_ptr<DatagramIo> make_datagram_io(bool portable);

}  // namespace mavloom::os
