#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::service {

class Host;

/// The route that a frame came by, so that replies and transfers can go back by it. Only the host's
/// driver knows what the number means. `any` leaves the choice to the routing: by the message's
/// target, or everywhere if it has none.
enum class Channel : std::uint64_t { any = 0 };

/// Another component, and the channel that reaches it.
struct Peer {
  wire::Address address;
  Channel channel = Channel::any;

  /// For a message's `target_system` and `target_component`.
  std::uint8_t system() const { return static_cast<std::uint8_t>(address.system); }
  std::uint8_t component() const { return address.component; }

  friend bool operator==(const Peer&, const Peer&) = default;
};

/// A message on its way out. It is numbered, versioned and signed for each link that it takes.
class Packet {
 public:
  template <wire::TypedMessage T>
  Packet(const T& message) : spec_(&T::message_spec) {
    message.encode(payload_.data());
  }

  /// `spec` must outlive the packet. Bytes missing from `payload` are zeros.
  Packet(const wire::MessageSpec& spec, wire::Bytes payload);

  const wire::MessageSpec& spec() const { return *spec_; }
  wire::Bytes payload() const { return {payload_.data(), spec_->full_length}; }

 private:
  const wire::MessageSpec* spec_;
  std::array<std::uint8_t, wire::max_payload_size> payload_;
};

template <wire::TypedMessage... Messages>
std::vector<wire::MessageId> ids_of() {
  return {Messages::message_spec.id...};
}

/// One side of a protocol. It does no I/O and reads no clock, so the same code runs live, on a
/// replayed log and in virtual time.
///
/// A service is part of its host from construction to destruction, and the host must outlive it.
/// Both may happen while the host runs, though not destruction inside the service's own callbacks.
class Service {
 public:
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  virtual ~Service();

 protected:
  Service(Host& host, const std::vector<wire::MessageId>& wanted);

  /// Gets each wanted frame that is addressed to this component or to all.
  virtual void on_frame(wire::Frame /*frame*/, const Peer& /*from*/) {}

  /// When `on_deadline` is next due. It is asked again after every callback, `send` and `offer`.
  virtual Instant deadline() const { return never; }
  virtual void on_deadline() {}

  /// The next bulk message for a channel that was offered, asked for when that channel has room.
  /// Returning nothing ends the offer. Services that share a channel take turns.
  virtual std::optional<Packet> pull(Channel /*channel*/) { return std::nullopt; }

  /// The channel is gone for good, as when a TCP client hangs up.
  virtual void on_closed(Channel /*channel*/) {}

  Host& host() const { return host_; }
  Instant now() const;

  /// Sends at once: for requests, replies and acks. No service is called back from inside it.
  void send(Channel channel, const Packet& packet);

  /// Says that `pull` has something: for lists, bursts and all else that could flood a link.
  void offer(Channel channel);

  /// Says that `deadline` has changed outside a callback.
  void reschedule();

 private:
  friend class Host;
  Host& host_;
};

}  // namespace mavloom::service
