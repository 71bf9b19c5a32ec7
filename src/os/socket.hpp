#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "mavloom/os/descriptor.hpp"
#include "os/byte_stream.hpp"
#include "os/socket_address.hpp"

// No call on these sockets waits, and other programs do not inherit them. One that is bound to
// `[::]` also hears IPv4, and only that on a system without IPv6.
namespace mavloom::os {

/// A UDP socket. `DatagramIo` sends and receives on it.
class DatagramSocket {
 public:
  explicit DatagramSocket(Descriptor socket) : socket_(std::move(socket)) {}

  static SystemResult<DatagramSocket> bind(const SocketAddress& local);

  /// A socket that hears a multicast group, on a port that other programs may share.
  static SystemResult<DatagramSocket> join_group(const SocketAddress& group);

  NativeHandle handle() const { return socket_.get(); }
  SocketAddress local_address() const;

  void allow_broadcasts();
  void set_send_buffer(int bytes);

  /// It passes the system's usual limit if the process has the privilege.
  void set_receive_buffer(int bytes);

  /// Makes each received datagram tell which of this host's addresses it came to.
  void report_local_addresses();

 private:
  Descriptor socket_;
};

class TcpSocket final : public ByteStream {
 public:
  /// These keep the delay short, and find a peer that has vanished. A system ignores what it lacks.
  struct Tuning {
    int send_buffer_bytes;
    int max_unsent_bytes;  ///< The socket takes no more while this many wait to be sent.
    int quiet_s;           ///< After this long a silence, the peer is probed.
    int probe_interval_s;
    int probes;  ///< The connection ends when this many have gone unanswered.
  };

  explicit TcpSocket(Descriptor socket) : socket_(std::move(socket)) {}

  /// Once the socket is writable, `finish_connecting` tells how the attempt went.
  static SystemResult<TcpSocket> begin_connecting(const SocketAddress& remote);

  /// Gives the address of the other side.
  SystemResult<SocketAddress> finish_connecting() const;

  /// It also sends each write at once, without gathering small ones.
  void tune(const Tuning& tuning);

  /// Call this before closing. Closing with unread input resets the connection, and loses what was
  /// just written.
  void discard_input();

  NativeHandle handle() const override { return socket_.get(); }
  SystemResult<std::size_t> read_some(std::span<std::uint8_t> into) override;
  SystemResult<std::size_t> write_some(std::span<const std::uint8_t> bytes) override;
  std::size_t unsent_bytes() const override;

 private:
  Descriptor socket_;
};

class TcpListener {
 public:
  struct Client {
    TcpSocket socket;
    SocketAddress address;
  };

  static SystemResult<TcpListener> listen(const SocketAddress& local);

  NativeHandle handle() const { return socket_.get(); }
  SocketAddress local_address() const;

  SystemResult<Client> accept();

 private:
  explicit TcpListener(Descriptor socket) : socket_(std::move(socket)) {}

  Descriptor socket_;
};

}  // namespace mavloom::os
