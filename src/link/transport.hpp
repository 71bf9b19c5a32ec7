#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mavloom/link/transport_config.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::link {

/// The other end of one conversation: a serial port while it is open, a TCP connection, a UDP
/// sender or destination. No call on it calls back before it returns.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Such as "127.0.0.1:40312" or "/dev/ttyUSB0".
  virtual std::string address() const = 0;

  /// Queues a whole frame, or nothing if the queue is full. The queue is written out before the
  /// loop next sleeps, so frames sent together leave together.
  virtual bool send(wire::Bytes frame) = 0;

  /// Bytes that the system refused to take so far. Above zero, the link is pushing back.
  virtual std::size_t refused_bytes() const { return 0; }

  /// Bytes that the driver took and has not sent, where it tells. Costs a system call.
  virtual std::size_t driver_bytes() const { return 0; }

  /// A valid frame came from here: a baud scan has found its rate.
  virtual void confirm() {}

  /// Set if this peer is only heard, and is answered through a medium that it shares with others:
  /// a multicast group, a broadcast address, a configured destination. The medium outlives it.
  virtual Peer* medium() const { return nullptr; }

  /// Whether only silence can tell that it has gone, as with a UDP sender.
  virtual bool is_connectionless() const { return false; }

  /// Forgets a connectionless peer. Its listener hears nothing more, not even `on_closed`.
  virtual void forget() {}
};

/// Hears what one peer does.
class PeerListener {
 public:
  virtual ~PeerListener() = default;

  /// `ends_datagram` is set if the sender's own message ends with these bytes.
  virtual void on_bytes(wire::Bytes bytes, bool ends_datagram) = 0;

  /// What the system had refused has all been written.
  virtual void on_drained() = 0;

  /// Frames that `send` took and that will never leave: the link was lost, or the system rejected
  /// the datagram.
  virtual void on_unsent(std::size_t frames, std::string_view cause) = 0;

  /// The peer is gone, and with it its queue. It must not be used after this returns.
  virtual void on_closed() = 0;
};

/// Hears what a transport does.
class TransportListener {
 public:
  virtual ~TransportListener() = default;

  /// Returns who listens to the new peer, or null to turn it away.
  virtual PeerListener* on_peer(Peer& peer) = 0;

  /// Called when the state or its cause changes, not at each retry.
  virtual void on_state(State state, std::string_view detail) = 0;

  /// Something that the user should know of, and that leaves the state as it is.
  virtual void on_warning(std::string_view /*text*/) {}

  /// Whether the outputs are behind, so that a replay at full speed should wait.
  virtual bool is_congested() const = 0;
};

/// One open link. It first calls its listener from the loop, never while it is being opened.
/// Destroying it writes what can be written at once, closes it and calls nobody; that must not be
/// done from one of its own callbacks.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The port that a listener is bound to, or 0.
  virtual std::uint16_t local_port() const { return 0; }
};

}  // namespace mavloom::link
