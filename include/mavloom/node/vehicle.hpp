#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/node/topic.hpp"
#include "mavloom/service/command/server.hpp"

namespace mavloom::msg {
struct AutopilotVersion;
}

namespace mavloom::node {

struct VehicleOptions {
  wire::Address address{1, 1};
  /// The heartbeat, until another is published. One that differs from the last goes out at once. If
  /// you give one, set its `system_status` too: zero means "not initialised".
  msg::Heartbeat heartbeat{.system_status = msg::MavState::standby};
  /// The mode of links without a `mode=` of their own. If it is empty, PX4's normal mode is used.
  std::optional<StreamMode> mode;
};

/// The vehicle's end of every link of a `Hub`, which must outlive it. The program publishes its
/// state, and each link streams the newest at its own rates, within its own budget. Stations change
/// those rates by the usual requests. Only publishing may be done from other threads.
///
///     Vehicle vehicle(hub);
///     auto attitude = vehicle.stream<msg::Attitude>(50);
///     attitude.publish({.roll = 0.1F});
///     auto sticks = vehicle.subscribe<msg::ManualControl>(steer);
///     vehicle.commands().handle(msg::MavCmd::nav_land, land);
class Vehicle {
 public:
  explicit Vehicle(Hub& hub, const VehicleOptions& options = {});
  Vehicle(const Vehicle&) = delete;
  Vehicle& operator=(const Vehicle&) = delete;
  ~Vehicle();

  Hub& hub() const;
  wire::Address address() const;

  // State.

  /// Declares the topic of a message. A stream sends nothing before its topic has a value, and a
  /// station that asks for a message without a topic is refused. Publishing makes the topic if
  /// there is none. Without a `rule`, a measurement that vehicles fly by is skipped when unchanged,
  /// and anything else is repeated.
  template <wire::TypedMessage T>
  Topic<T> topic(std::optional<WhenUnchanged> rule = {}) {
    declare(T::message_spec, rule);
    return Topic<T>(publisher());
  }

  /// Declares a topic as `topic` does, and sets its rate in the vehicle's own mode.
  template <wire::TypedMessage T>
  Topic<T> stream(const StreamRate& rate, std::optional<WhenUnchanged> rule = {}) {
    set_default_rate(T::message_spec.id, rate);
    return topic<T>(rule);
  }
  template <wire::TypedMessage T>
  Topic<T> stream(double hz, std::optional<WhenUnchanged> rule = {}) {
    return stream<T>(StreamRate{.hz = hz}, rule);
  }

  template <wire::TypedMessage T>
  bool publish(const T& message) {
    return publisher().publish(message);
  }
  const Publisher& publisher() const;

  /// A topic whose value is made when a link wants it. `make` returns a `T`, or an optional one,
  /// and must change neither the vehicle nor its hub. It is kept as long as the vehicle.
  template <wire::TypedMessage T, std::invocable Make>
  void provide(Make make) {
    provide(T::message_spec, [make = std::move(make)]() mutable -> std::optional<service::Packet> {
      if (const std::optional<T> message = make()) return *message;
      return std::nullopt;
    });
  }
  void provide(const wire::MessageSpec& spec, std::function<std::optional<service::Packet>()> make);
  /// As `provide`, but `make` is used only until the message is published or provided.
  void provide_fallback(const wire::MessageSpec& spec,
                        std::function<std::optional<service::Packet>()> make);

  // Rates. They are held between `min_stream_hz` and `max_stream_hz`; 0 is off.

  void set_default_rate(wire::MessageId id, const StreamRate& rate);
  /// Sets a rate on one link, as if a station had asked. An empty `hz` goes back to the link's
  /// mode. `Hub::statistics` has what each stream achieves.
  void set_rate(LinkId link, wire::MessageId id, std::optional<double> hz);

  // Single messages, in and out. Texts, acks and replies go before all streams.

  /// Sends a message on the channel that a request came by, or else by its target. Returns whether
  /// any link took it.
  bool send(const service::Packet& packet, service::Channel channel = service::Channel::any);

  /// Calls `on_message` for each `T` that is broadcast or addressed to the vehicle. It takes the
  /// message, and optionally the `service::Peer` that sent it.
  template <wire::TypedMessage T, class OnMessage>
  Subscription subscribe(OnMessage on_message) {
    return subscribe(T::message_spec.id, [on_message = std::move(on_message)](
                                             wire::Frame frame, const service::Peer& from) mutable {
      const std::optional<T> message = frame.as<T>();
      if (!message) return;
      if constexpr (std::invocable<OnMessage&, const T&, const service::Peer&>) {
        on_message(*message, from);
      } else {
        on_message(*message);
      }
    });
  }
  Subscription subscribe(wire::MessageId id,
                         std::function<void(wire::Frame, const service::Peer&)> on_frame);

  // Services.

  /// The vehicle itself handles the commands that get, set and request messages.
  service::CommandServer& commands() const;
  /// What a station is told of the vehicle's version and capabilities.
  msg::AutopilotVersion& version() const;
  /// Servers and clients are made with this. They may come and go while the vehicle runs, and must
  /// be gone before it is. Their transfers get a share of each link.
  service::Host& host() const;

 private:
  struct Parts;

  void declare(const wire::MessageSpec& spec, std::optional<WhenUnchanged> rule);

  std::shared_ptr<Parts> parts_;
};

}  // namespace mavloom::node
