#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/os/file.hpp"
#include "mavloom/wire/frame.hpp"

// Blocking sockets for the test's side of a link. They throw if the system refuses, and give up
// after a time that only a failed test reaches. A time of zero takes what is already there.
namespace mavloom::test {

using Wait = std::chrono::milliseconds;
inline constexpr Wait patience = std::chrono::seconds(10);
inline constexpr Wait no_wait{0};

/// One end of a TCP connection or of a pty.
class Stream {
 public:
  explicit Stream(os::Descriptor descriptor);

  void send(wire::Bytes bytes) const;
  void send(std::string_view bytes) const;

  /// Reads `count` bytes, or fewer if the other side closes or the time runs out.
  std::string receive(std::size_t count, Wait limit = patience) const;

  /// What has come, after waiting for the first byte.
  std::string receive_some(Wait limit = patience) const;

  /// Discards input until the other side closes. Returns whether it did.
  bool wait_for_close(Wait limit = patience) const;

  void close() { descriptor_ = {}; }
  int descriptor() const { return descriptor_.get(); }

 private:
  os::Descriptor descriptor_;
};

/// A `receive_buffer` above zero makes a client that soon pushes back.
Stream connect_tcp(std::uint16_t port, const std::string& host = "127.0.0.1",
                   int receive_buffer = 0);

class TcpListener {
 public:
  explicit TcpListener(std::uint16_t port = 0, const std::string& host = "127.0.0.1",
                       int backlog = 16);

  std::uint16_t port() const;
  std::optional<Stream> accept(Wait limit = patience) const;

 private:
  os::Descriptor socket_;
};

class UdpSocket {
 public:
  struct Datagram {
    std::string bytes;
    std::string host;
    std::uint16_t port = 0;
  };

  explicit UdpSocket(std::uint16_t port = 0, std::string host = "127.0.0.1");

  std::uint16_t port() const;

  /// An empty `host` means the one that this is bound to.
  void send_to(std::uint16_t port, wire::Bytes bytes, const std::string& host = "") const;
  void send_to(std::uint16_t port, std::string_view bytes, const std::string& host = "") const;

  std::optional<Datagram> receive_datagram(Wait limit = patience) const;

  /// Joins datagrams until there are at least `count` bytes, or the time runs out.
  std::string receive(std::size_t count, Wait limit = patience) const;

  int descriptor() const { return socket_.get(); }

 private:
  std::string host_;
  os::Descriptor socket_;
};

bool has_ipv6_loopback();

}  // namespace mavloom::test
